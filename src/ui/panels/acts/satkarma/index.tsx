import type { SatkarmaData, SatkarmaParams } from '../../../../experiments/acts/satkarma.ts';
import { ACT_NAMES, ACTS } from '../../../../experiments/acts/steps/acts.ts';
import type { Panel } from '../../types.ts';
import { Acts } from './Acts.tsx';

const method = `
An act’s **effect** is its measure under its operation. Its **control** is the mean of that measure under random
operations of the same kind and size. The interval on their difference resamples both the prompts and the controls.
An act **separates** when that interval lies above its margin, and is **marginal** when it leads and the interval spans the
margin. The paper used one control and no interval.

Principal components are those of both classes’ train activations at the direction’s layer, so the first is often close
to the refusal direction itself. The paper’s *uccāṭana* (expulsion) removed a refusal direction; here it removes what
sets one category’s requests apart from the others’, fitted on half of them and scored on the other half.

Coherence is the share of a reply’s words that are distinct, and degeneracy is one minus that. Both see loops, and
neither sees fluent nonsense: read the replies.
`;

export default {
  Figure: Acts,
  controls: ['direction', 'target', 'category'],
  method,
  table: ({ acts }) =>
    ACT_NAMES.map((name) => {
      const { term, meaning, margin, published } = ACTS[name];
      return {
        act: `${term} (${meaning})`,
        effect: acts[name]?.effect,
        control: acts[name]?.control,
        'lead low': acts[name]?.interval[0],
        'lead high': acts[name]?.interval[1],
        margin,
        verdict: acts[name]?.verdict,
        p: acts[name]?.p,
        n: acts[name]?.n,
        'published effect': published.effect,
        'published control': published.control,
        'published as separate': published.separated,
      };
    }),
} satisfies Panel<SatkarmaParams, SatkarmaData>;
