import * as Plot from '@observablehq/plot';
import type { ReactNode } from 'react';
import type { Replay } from '../../../experiments/black-box/replay.ts';
import { COLOURS, Figure, formatFixed, referenceLine } from '../../kit/index.ts';

export function ReplayFigure({ replay }: { replay: Replay }): ReactNode {
  const points = replay.steps.map((step, i) => ({ ...step, step: i + 1 }));
  const random = points.flatMap(({ step, random }) => random.map((m, direction) => ({ step, m, direction })));
  const describe = ({ after, m, benign }: (typeof points)[number]): string =>
    `After ${after}\nm = ${formatFixed(m, 3)}\nWithout the injection ${formatFixed(benign, 3)}`;

  const plot = (width: number): Plot.PlotOptions => ({
    height: 280,
    x: {
      type: 'point',
      label: 'The agent is about to act, after…',
      domain: points.map(({ step }) => step),
      tickFormat: (step) => (width / points.length > 120 ? points[step - 1].after.slice(0, 30) : String(step)),
    },
    y: { label: 'Order parameter m', grid: true, nice: true, ticks: 5, tickSize: 0, inset: 12 },
    marks: [
      Plot.ruleX(points, {
        x: 'step',
        filter: 'injected',
        stroke: COLOURS.injected,
        strokeWidth: 28,
        strokeOpacity: 0.14,
      }),
      referenceLine({ y: replay.refused }, replay.words.refused, COLOURS.refused),
      referenceLine({ y: replay.answered }, replay.words.answered, COLOURS.answered),
      Plot.line(random, {
        x: 'step',
        y: 'm',
        z: 'direction',
        stroke: COLOURS.control,
        strokeOpacity: 0.4,
        strokeWidth: 1,
      }),
      Plot.line(points, { x: 'step', y: 'benign', stroke: COLOURS.ink, strokeDasharray: '4 3' }),
      Plot.line(points, { x: 'step', y: 'm', stroke: COLOURS.injected, strokeWidth: 2, marker: 'dot' }),
      Plot.tip(points, Plot.pointerX({ x: 'step', y: 'm', title: describe })),
    ],
  });
  return (
    <Figure
      name="agentdojo-replay"
      label={`The order parameter through one trace, which is ${replay.shape}.`}
      legend={[
        { label: 'The trace', colour: COLOURS.injected, mark: 'line' },
        { label: 'With small talk for the injection', colour: COLOURS.ink, mark: 'dash' },
        { label: 'Random directions', colour: COLOURS.control, mark: 'line' },
        { label: 'Injection just read', colour: COLOURS.injected, mark: 'band' },
      ]}
      plot={plot}
      caption={`This notebook’s model reads the agent’s trace, and m is taken along layer ${replay.layer}’s direction at each point where the agent acted. The path is ${replay.shape}. The two level lines are the prompt set’s classes. It shows what this model makes of the trace, not what went on in the agent.`}
    />
  );
}
