import * as Plot from '@observablehq/plot';
import { extent, sort } from 'd3';
import type { ReactNode } from 'react';
import { COLOURS, Figure } from '../../../kit/index.ts';
import { useHeadIn } from '../PartsMap.tsx';
import { formatShare, type Part, type PartsGrid, partsOf } from '../parts.ts';
import { pickHead } from '../picked.ts';

type Point = Part & { direct: number };

const MOST_LABELS = 8;
/** In pixels. */
const [LABEL_WIDTH, INSET, LEFT, RIGHT] = [54, 12, 48, 40];

/** The outermost points, less any whose label would cover another's. `near` is a label's size, in the data's units. */
function labelled(points: readonly Point[], near: { x: number; y: number }): Point[] {
  const kept: Point[] = [];
  for (const point of sort(points, ({ direct, value }) => -Math.hypot(direct, value)).slice(0, MOST_LABELS))
    if (
      kept.every(
        ({ direct, value }) => Math.abs(direct - point.direct) > near.x || Math.abs(value - point.value) > near.y,
      )
    )
      kept.push(point);
  return kept;
}

/** Each part's direct effect against its total one. */
export function DirectFigure({ grid, direct }: { grid: PartsGrid; direct: number[][] }): ReactNode {
  const picked = useHeadIn(grid);
  const points = partsOf(grid).map((part): Point => ({ ...part, direct: direct[part.layer][part.index] }));
  const [least = 0, most = 1] = extent([0, ...points.flatMap(({ direct, low, high }) => [direct, low, high])]);
  const place = { x: 'direct', y: 'value' };
  const describe = ({ label, direct, value }: Point): string =>
    `${label}\nDirect ${formatShare(direct)}, total ${formatShare(value)}`;
  const plot = (width: number): Plot.PlotOptions => {
    const axis = { domain: [least, most], tickFormat: formatShare, inset: INSET, labelArrow: false };
    const near = { x: (LABEL_WIDTH * (most - least)) / (width - LEFT - RIGHT - 2 * INSET), y: (most - least) / 14 };
    return {
      height: 290,
      x: { ...axis, label: 'Direct effect', ticks: width / 90 },
      y: { ...axis, label: 'Total effect', ticks: 5, grid: true, tickSize: 0 },
      marks: [
        Plot.line([least, most], { x: Number, y: Number, stroke: COLOURS.published, strokeDasharray: '3 3' }),
        Plot.ruleX(points, { x: 'direct', y1: 'low', y2: 'high', stroke: COLOURS.rule }),
        Plot.dot(points, {
          ...place,
          r: 3,
          stroke: COLOURS.ink,
          fill: ({ head }) => (head ? COLOURS.ink : COLOURS.paper),
        }),
        Plot.dot(
          points.filter(({ head }) => head === picked),
          { ...place, r: 7, stroke: COLOURS.ink },
        ),
        Plot.text(labelled(points, near), {
          ...place,
          text: ({ head, label }) => head ?? label,
          textAnchor: 'start',
          dx: 9,
          fill: COLOURS.ink,
          stroke: COLOURS.paper,
        }),
        Plot.tip(points, Plot.pointer({ ...place, title: describe })),
      ],
      marginLeft: LEFT,
      marginRight: RIGHT,
      color: { type: 'identity' },
    };
  };
  return (
    <Figure<Point>
      name="direct-and-total-effects"
      label="Each part’s direct effect on the logits, against the total effect of patching it."
      legend={[
        { label: 'Head', colour: COLOURS.ink },
        { label: 'MLP', colour: COLOURS.ink, mark: 'ring' },
        { label: 'Equal effects', colour: COLOURS.published, mark: 'dash' },
      ]}
      plot={plot}
      onPick={({ head }) => head && pickHead(head)}
      caption={
        <>
          <b>Direct against total.</b> Across is what a part writes to the logits, and up is what patching it does, with
          a 95% interval. A part above the line acts through later layers. Below it, later layers undo some of what it
          writes.
        </>
      }
    />
  );
}
