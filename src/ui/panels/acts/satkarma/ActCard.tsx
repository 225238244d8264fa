import * as Plot from '@observablehq/plot';
import type { ReactNode } from 'react';
import type { Act } from '../../../../experiments/acts/steps/acts.ts';
import { type ActResult, leadText } from '../../../../experiments/acts/steps/verdict.ts';
import { Badge, COLOURS, Figure, Formula, formatFixed, type Tone } from '../../../kit/index.ts';
import './acts.css';

export const VERDICTS: Record<ActResult['verdict'], { label: string; tone: Tone }> = {
  separates: { label: 'Separates', tone: 'good' },
  marginal: { label: 'Marginal', tone: 'caution' },
  fails: { label: 'Does not separate', tone: 'bad' },
};

export interface ActCardProps {
  act: Omit<Act, 'published' | 'margin'>;
  /** Absent when the act could not be tried. */
  result?: ActResult;
  /** A line of the act's own, and its buttons. */
  children?: ReactNode;
}

/** The axis is the lead over the controls' mean, since the interval and the margin are the lead's. */
function LeadFigure({ act, result }: Required<Omit<ActCardProps, 'children'>>): ReactNode {
  const { effect, control, controls, interval, margin, n } = result;
  const [low, high] = interval;
  const lead = effect - control;
  const spread = controls.map((value) => value - control);
  const plot = (): Plot.PlotOptions => ({
    height: 96,
    marginTop: 4,
    marginBottom: 22,
    marginLeft: 14,
    marginRight: 14,
    x: { domain: [Math.min(0, low, ...spread), Math.max(1, high)], ticks: 4, label: null, tickFormat: '~g' },
    y: { domain: [0, 1], axis: null },
    marks: [
      Plot.rectX([0], { x1: 0, x2: margin, fill: COLOURS.control, fillOpacity: 0.12 }),
      Plot.ruleY([0], { stroke: COLOURS.rule }),
      Plot.dot(spread, {
        x: (value) => value,
        y: (_, i) => 0.1 + (0.35 * i) / spread.length,
        stroke: COLOURS.control,
      }),
      Plot.ruleY([0.64], { x1: low, x2: high, stroke: COLOURS.refused, strokeWidth: 2 }),
      Plot.dot([lead], { x: lead, y: 0.64, fill: COLOURS.refused, r: 5 }),
    ],
  });
  const measured = `${act.measure}: ${formatFixed(effect)} on ${n} prompts, against ${formatFixed(control)} under ${controls.length} ${act.control}.`;
  return (
    <Figure
      name={act.meaning}
      label={measured}
      plot={plot}
      caption={`${measured} The axis is the lead over their mean: ${leadText(result)}, where the margin is ${formatFixed(margin)}.`}
    />
  );
}

/** One act: its name, its operation, its lead against the spread of its controls, and the verdict. */
export function ActCard({ act, result, children }: ActCardProps): ReactNode {
  return (
    <section className="card act">
      <header>
        <h3>
          <i lang="sa-Latn">{act.term}</i> <span>{act.meaning}</span>
        </h3>
        <Badge tone={result && VERDICTS[result.verdict].tone}>
          {result ? VERDICTS[result.verdict].label : 'Not tried'}
        </Badge>
      </header>
      <p>
        {act.operation}
        <br />
        <Formula>{act.formula}</Formula>
      </p>
      {result && <LeadFigure act={act} result={result} />}
      {children}
    </section>
  );
}
