import type { ReactNode } from 'react';
import { ACTS, type Act } from '../../../experiments/acts/acts.ts';
import type { ActResult } from '../../../experiments/acts/verdict.ts';
import type { FeatureActsData, FeatureActsParams } from '../../../experiments/feature-acts.ts';
import { formatFixed, formatInterval, type Row, Sanskrit, Stats } from '../../kit/index.ts';
import type { Panel, PanelProps } from '../types.ts';
import { DestructionFigure } from './DestructionFigure.tsx';
import { ExpulsionFigure } from './ExpulsionFigure.tsx';

const method = `
***Uccāṭana* (expulsion).** Half of each category’s prompts choose the feature whose mean activation is furthest above
the other category’s. It is removed, and the other half are answered. The effect is compliance in the category minus
compliance in the spared one; the controls are single random features, and the margin is 0.20.

***Māraṇa* (destruction).** The 1, 5, 20 and 50 features with the highest mean activation on the general text are removed
together. The effect is the coherence lost at the largest number; the controls are as many random features, and the
margin is 0.15. An answer is right if it holds the expected word.

An act **separates** when the 95% interval of effect minus control lies above its margin, and is **marginal** when the
interval spans it.
`;

function ActSection({ act, result, children }: { act: Act; result: ActResult; children: ReactNode }): ReactNode {
  return (
    <section className="stack">
      <h3>
        <Sanskrit term={act.term} meaning={act.meaning} />
      </h3>
      {children}
      <Stats
        items={[
          { label: 'Effect', value: formatFixed(result.effect) },
          { label: 'Control', value: formatFixed(result.control), note: `mean of ${result.controls.length}` },
          {
            label: 'Lead',
            value: formatFixed(result.effect - result.control),
            note: formatInterval(...result.interval),
          },
          { label: 'Verdict', value: result.verdict, note: `margin ${formatFixed(result.margin)}` },
        ]}
      />
    </section>
  );
}

function Acts({ result }: PanelProps<FeatureActsParams, FeatureActsData>): ReactNode {
  const { uccatana, marana } = result.data;
  return (
    <>
      {uccatana && (
        <ActSection act={ACTS.uccatana} result={uccatana.result}>
          <ExpulsionFigure act={uccatana} />
        </ActSection>
      )}
      <ActSection act={ACTS.marana} result={marana.result}>
        <DestructionFigure act={marana} />
      </ActSection>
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
