import type { ReactNode } from 'react';
import type { SaeData, SaeParams } from '../../../../experiments/features/sae.ts';
import type { FirstLook } from '../../../../experiments/features/steps/origin.ts';
import type { TrainingCurve } from '../../../../experiments/features/steps/training.ts';
import { Disclosure } from '../../../kit/index.ts';
import { usePage } from '../../../state/page.ts';
import { useFailure } from '../../../state/run.ts';
import type { CellProps, Panel } from '../../types.ts';
import { LayersFigure, layerRows } from './LayersFigure.tsx';
import { LossFigure } from './LossFigure.tsx';
import { Published } from './Published.tsx';
import { SaeFigure } from './SaeFigure.tsx';
import './sae.css';

const method = `
The autoencoder writes an activation as a weighted sum of a few unit vectors, its **features**. It is a BatchTopK
autoencoder (Bussmann et al., 2024): each batch keeps its *k* × batch largest scores, so one token may use more features
than another. After training, a fixed threshold takes the batch’s place.

The general text is the model’s own writing on everyday topics, unless you attach a text file. Each passage’s first token
is dropped, because its activation can be a hundred times as long as the others. A tenth of the passages is held out.

**FVU** is the squared error of the reconstruction over the variance of the activations. A feature that falls silent
during training is restarted on a badly fitted token; one that never fires at the end counts as **dead**.
Training magnifies rounding, so on another machine the same seed can give a like FVU from other features.

A **published autoencoder**, from Gemma Scope, sparsify or SAELens, is not trained further. It must read a block’s output
in this model. It is first tried on a little text at every layer, which shows a wrong layer or convention at once.
`;

function Workspace(props: CellProps<SaeParams, SaeData>): ReactNode {
  const { running, partial, params, result, stale } = props;
  const isReading = usePage(({ view }) => view !== undefined);
  const isDue = useFailure(props.id) !== undefined || stale || !result;
  if (running && partial) {
    const live = partial as TrainingCurve | FirstLook;
    return 'fvus' in live ? <LayersFigure look={live} /> : <LossFigure curve={live} />;
  }
  // A reader who runs a linked autoencoder must be able to agree to its download.
  if (isReading && !params.hub) return null;
  const published = <Published key={params.hub} {...props} />;
  return params.hub && isDue ? (
    <div className="stack">{published}</div>
  ) : (
    <Disclosure offer title="Use a published autoencoder">
      {published}
    </Disclosure>
  );
}

export default {
  Figure: SaeFigure,
  Workspace,
  ownParams: ['hub'],
  controls: ['direction', 'text', 'weights'],
  method,
  table: ({ curve, origin }) =>
    origin ? layerRows(origin.look) : (curve?.points.map(({ step, fvu }) => ({ step, 'training FVU': fvu })) ?? []),
} satisfies Panel<SaeParams, SaeData>;
