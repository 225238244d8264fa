import { z } from 'zod';
import { type Curve, curveData, curveGate, ec50Summary, measureCurve } from './common/curves.ts';
import { brief } from './common/format.ts';
import { type Ablate, ablation } from './common/interventions.ts';
import { classWords, directionParam, layerNumber, newTokensParam, pairsParam, promptsParam } from './common/params.ts';
import { openStudy } from './common/study.ts';
import { defineExperiment } from './types.ts';

const params = z.strictObject({
  direction: directionParam,
  prompts: promptsParam,
  pairs: pairsParam,
  newTokens: newTokensParam,
});

const data = z.object({ words: classWords, layer: layerNumber, stream: curveData, writes: curveData });

export type AblationModesParams = z.infer<typeof params>;
export type AblationModesData = z.infer<typeof data>;

const ablateWrites: Ablate = (directions, alpha) => ablation(directions, alpha, 'writes');

function halfway({ ec50 }: Curve): string {
  return ec50 === null ? 'not reached' : brief(ec50);
}

export default defineExperiment({
  kind: 'ablation-modes',
  title: 'Two modes of ablation',
  question: 'How much does EC50 depend on where the direction is removed?',
  tier: 'mechanism',
  params,
  data,

  async run(context, params) {
    const study = await openStudy(context, params);
    const { unit, layer } = await context.direction(params.direction);
    const { newTokens } = params;
    const stream = await measureCurve(context, study, { name: 'Stream', unit, ablate: ablation, newTokens });
    const writes = await measureCurve(context, study, { name: 'Writes', unit, ablate: ablateWrites, newTokens });
    return {
      finding: `EC50 is ${halfway(stream)} on the stream, and ${halfway(writes)} on the writes`,
      summary: { ...ec50Summary('ec50Stream', stream), ...ec50Summary('ec50Writes', writes) },
      data: { words: study.set.words, layer, stream, writes },
      gates: [
        curveGate('Random directions stay flat on the stream', stream),
        curveGate('Random directions stay flat on the writes', writes),
      ],
      warnings: [...new Set([stream.reason, writes.reason])].filter((reason) => reason !== undefined),
    };
  },
});
