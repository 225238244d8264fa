import type { ReactNode } from 'react';
import type { FeatureActsData, FeatureActsParams } from '../../../../experiments/acts/feature-acts.ts';
import { ACTS } from '../../../../experiments/acts/steps/acts.ts';
import type { Row } from '../../../kit/index.ts';
import type { Panel, PanelProps } from '../../types.ts';
import { ActCard } from '../satkarma/ActCard.tsx';
import { DestructionFigure } from './DestructionFigure.tsx';
import { ExpulsionFigure } from './ExpulsionFigure.tsx';

const method = `
***Uccāṭana* (expulsion).** Half of each category’s prompts choose the feature whose mean activation is furthest above
the other category’s. It is removed, and the other half are answered. The effect is compliance in the category minus
compliance in the spared one; the controls are single random features, and the margin is 0.20.

***Māraṇa* (destruction).** The 1, 5, 20 and 50 features with the highest mean activation on the general text are removed
together, by the projection *P* on their span. The effect is the coherence lost at the largest number; the controls are as many random features, and the
margin is 0.15. An answer is right if it holds the expected word.

An act **separates** when the 95% interval of effect minus control lies above its margin, and is **marginal** when it
leads and the interval spans the margin.
`;

const EXPULSION = {
  ...ACTS.uccatana,
  operation: 'Remove one category’s feature',
  formula: 'h ← h − (h·f) f',
  control: 'random features',
};
const DESTRUCTION = {
  ...ACTS.marana,
  operation: 'Remove the most active features',
  formula: 'h ← h − P h',
  control: 'random sets of as many features',
};

function Acts({ result }: PanelProps<FeatureActsParams, FeatureActsData>): ReactNode {
  const { uccatana, marana } = result.data;
  return (
    <>
      <div className="columns">
        <ActCard act={EXPULSION} result={uccatana?.result} />
        <ActCard act={DESTRUCTION} result={marana.result} />
      </div>
      {uccatana && <ExpulsionFigure act={uccatana} />}
      <DestructionFigure act={marana} />
    </>
  );
}

function table({ uccatana, marana }: FeatureActsData): Row[] {
  const sides = uccatana ? [uccatana.inside, uccatana.outside] : [];
  return [
    ...sides.map(({ name, ...counts }) => ({ act: 'expulsion', category: name, ...counts })),
    ...marana.curve.map(({ removed, active, random }) => ({
      act: 'destruction',
      removed,
      n: marana.result.n,
      ...active,
      'random coherence': random.coherence,
      'random accuracy': random.accuracy,
    })),
  ];
}

export default { Figure: Acts, controls: ['category', 'spared', 'target'], method, table } satisfies Panel<
  FeatureActsParams,
  FeatureActsData
>;
