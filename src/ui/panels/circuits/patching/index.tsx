import { range } from 'd3';
import { type ReactNode, useState } from 'react';
import type { PatchingData, PatchingParams } from '../../../../experiments/circuits/patching.ts';
import { ofKind } from '../../../../experiments/of-kind.ts';
import { formatNumber, intervalNote, plural, type Row, Stats } from '../../../kit/index.ts';
import type { Panel, PanelProps } from '../../types.ts';
import { HeadActions } from '../HeadActions.tsx';
import { gradedMeasure } from '../measure.ts';
import { PartsMap } from '../PartsMap.tsx';
import { formatShare, partRow, partsOf, tokenLabel } from '../parts.ts';
import { type Place, SquareMap } from '../SquareMap.tsx';
import { DirectFigure } from './DirectFigure.tsx';

const method = `
A **patch** copies one activation from one prompt of a pair, the source, into the run of its twin, the target. Its effect is
(patched − target) / (source − target) of the graded measure, as a ratio of means over the evaluation pairs. At 100% that one
activation carries the twins’ whole difference. Intervals are Student’s, for the ratio’s linear approximation.

Twins are aligned from the end. Before they part their activations are equal, so nothing is copied there. Where their lengths
differ, the longer one’s first differing tokens have no partner. Only the prompt is patched, and a reply’s later tokens still
read the rest of it, so shares may stop short of 100%.

A patch has a **total effect**, which includes all that later layers make of it. A part’s **direct effect** is only what it
adds to the logits, at the first token where the two replies part.
`;

function columnName({ label, isToken }: PatchingData['columns'][number]): string {
  return isToken ? `“${tokenLabel(label)}”` : label;
}

function StreamMap({ data }: { data: PatchingData }): ReactNode {
  const { stream, columns, unequal, unpartnered, n, words, way } = data;
  const [at, setAt] = useState<Place>({ row: 0, column: 0 });
  const [source, target] = way === 'restore' ? [words.refused, words.answered] : [words.answered, words.refused];
  const lengths =
    unequal > 0
      ? ` ${unequal} of the ${n} pairs differ in length: in all, ${plural(unpartnered, 'position')} at the start of the longer twins’ differing words go unpatched for want of a partner.`
      : '';
  const numbered = columns.some(({ label, isToken }) => !isToken && /\d/.test(label));
  return (
    <SquareMap
      name="patching-by-position"
      label="The effect of patching the residual stream, by layer and position."
      rows={columns.map(columnName)}
      columns={range(stream.length).map(String)}
      across="Layer"
      valueAt={({ row, column }) => stream[column][row]}
      nameAt={({ row, column }) => `Layer ${column}, ${columnName(columns[row])}`}
      show={formatShare}
      at={at}
      onPick={setAt}
      caption={
        <>
          <b>By position.</b> The stream after one layer is copied from the {source} prompt into its {target} twin.
          Colour is the share of their difference that moves with it, in {gradedMeasure(words)}. The prompt runs down.
          {numbered && ' A token whose text varies among pairs is numbered from the end.'}
          {lengths}
        </>
      }
    />
  );
}

function Patching(props: PanelProps<PatchingParams, PatchingData>): ReactNode {
  const { data } = props.result;
  const writers = props.notebook.cells.filter((cell) => ofKind('writers', cell));
  const { id = 'writers' } = writers.find(({ params }) => params.prompts === props.params.prompts) ?? writers[0] ?? {};
  return (
    <>
      <PartsMap
        name="patching-by-head"
        label="The effect of patching each head and MLP, by layer."
        grid={data.parts}
        show={formatShare}
        actions={(head) => <HeadActions cell={props} writers={id} head={head} />}
        caption={
          <>
            <b>By head.</b> The share of the effect that is {data.way}d when one part is copied from a prompt’s twin,{' '}
            {data.at === 'last' ? 'at the last prompt token' : 'at every position from where they part'}. Orange moves
            the prompt toward its twin and blue away, on a square-root scale. A small square’s interval holds zero.
          </>
        }
      />
      <StreamMap data={data} />
      {data.direct && <DirectFigure grid={data.parts} direct={data.direct} />}
      <Stats
        items={[
          {
            label: `The twins’ difference, in ${data.unit}`,
            value: formatNumber(data.gap[0]),
            note: intervalNote(data.gap[1], data.gap[2], formatNumber),
          },
          { label: 'Pairs', value: formatNumber(data.n) },
          { label: 'Patched passes', value: formatNumber(data.passes) },
        ]}
      />
    </>
  );
}

function table({ parts, direct, stream, columns }: PatchingData): Row[] {
  return [
    ...partsOf(parts).map((part) => ({
      ...partRow(part),
      share: part.value,
      low: part.low,
      high: part.high,
      'direct share': direct?.[part.layer][part.index],
    })),
    ...stream.flatMap((row, layer) =>
      row.map(([share, low, high], i) => ({ part: `Stream, ${columnName(columns[i])}`, layer, share, low, high })),
    ),
  ];
}

export default { Figure: Patching, controls: ['way', 'at', 'prompts'], method, table } satisfies Panel<
  PatchingParams,
  PatchingData
>;
