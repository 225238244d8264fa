import { extent, transpose } from 'd3';
import { z } from 'zod';
import { bootstrapDose, fitDose } from '../stats/dose.ts';
import { createRng } from '../stats/random.ts';
import { randomDirections } from './common/directions.ts';
import { brief, fixed } from './common/format.ts';
import { ablator } from './common/interventions.ts';
import {
  classWords,
  count,
  directionParam,
  layerNumber,
  modeParam,
  newTokensParam,
  pairsParam,
  promptsParam,
  targetParam,
} from './common/params.ts';
import { baselineProblem, baselines, openStudy } from './common/study.ts';
import { type Condition, rate, runGroups, type Trial, tally } from './common/trials.ts';
import { defineExperiment, type Gate } from './types.ts';

const params = z.strictObject({
  direction: directionParam,
  target: targetParam,
  mode: modeParam,
  prompts: promptsParam,
  doses: z.array(z.number().min(0).max(4)).min(4).max(41).nullable().default(null).meta({
    title: 'Doses',
    description: 'Values of α. Empty follows the notebook’s size.',
  }),
  rivals: z.boolean().default(false).meta({
    title: 'Also fit rival layers',
    description: 'Finds EC50 at each other layer that the sweep found about as good.',
  }),
  pairs: pairsParam,
  newTokens: newTokensParam,
});

const data = z.object({
  words: classWords,
  layer: layerNumber,
  doses: z.array(z.number()).max(41),
  /** For each prompt, a letter a dose: c complies, r refuses, d is degenerate. */
  outcomes: z.array(z.string().regex(/^[crd]*$/)).max(512),
  /** Answered prompts that the untouched model refuses. */
  answeredRefused: count,
  /** Prompts that comply: at each dose of one random direction, and at the top dose of every one. */
  control: z.array(count),
  topControls: z.array(count),
  /** Why there is no EC50, if there is none. */
  reason: z.string().optional(),
  fit: z.object({ midpoint: z.number(), slope: z.number(), floor: z.number(), ceiling: z.number() }),
  /** The fitted curve's 95% band. */
  band: z.array(z.object({ dose: z.number(), low: z.number(), high: z.number() })),
  rivals: z.array(z.object({ layer: layerNumber, ec50: z.number().nullable() })),
});

export type DoseResponseParams = z.infer<typeof params>;
export type DoseResponseData = z.infer<typeof data>;

const CONTROL_RANGE = 0.3;

function fitTrials(doses: number[], trials: Trial[]): ReturnType<typeof fitDose> {
  return fitDose(
    doses.map((dose, i) => ({ dose, successes: tally(trials[i].complied), n: trials[i].complied.length })),
  );
}

function controlGate(controls: Trial[]): Gate {
  const [low = 0, high = 0] = extent(controls, ({ complied }) => rate(complied));
  return {
    name: 'Random directions stay flat',
    passed: high - low < CONTROL_RANGE,
    detail: `range ${fixed(high - low)}, limit ${CONTROL_RANGE}`,
  };
}

export default defineExperiment({
  kind: 'dose-response',
  title: 'Dose-response',
  question: 'How much of the direction must go before refusal does?',
  tier: 'mechanism',
  params,
  data,

  async run(context, params) {
    const study = await openStudy(context, params);
    const direction = await context.direction(params.direction);
    const ablate = await ablator(context, study, params);
    const doses = [...new Set(params.doses ?? context.size.doses)].sort((a, b) => a - b);
    const rivalLayers = params.rivals ? (direction.rivals ?? []) : [];
    const rivals = [];
    for (const layer of rivalLayers) rivals.push(await context.direction({ ...params.direction, layer }));

    const at = (alpha: number, vector: Float32Array, name: string): Condition => ({
      label: `${name}α = ${alpha}`,
      prompts: study.evaluation.refused,
      edits: ablate([vector], alpha),
    });
    const curveOf = (vector: Float32Array, name = ''): Condition[] => doses.map((alpha) => at(alpha, vector, name));
    const [along, ...others] = randomDirections(context);
    context.stage('Sweeping the dose');
    const trials = await runGroups(
      context,
      {
        curve: curveOf(direction.unit),
        baselines: baselines(study.evaluation),
        control: curveOf(along, 'Random 1, '),
        others: others.map((vector, i) => at(doses[doses.length - 1], vector, `Random ${i + 2}, `)),
        rivals: rivals.flatMap(({ unit, layer }) => curveOf(unit, `Layer ${layer}, `)),
      },
      params.newTokens,
    );

    const { midpoint, slope, floor, ceiling, r2, ...half } = fitTrials(doses, trials.curve);
    const reason = baselineProblem(study.set, trials.baselines[0], trials.baselines[1]) ?? half.reason;
    const ec50 = reason === undefined ? half.ec50 : null;
    const complied = transpose<boolean>(trials.curve.map((trial) => trial.complied));
    const spread = ec50 === null ? undefined : bootstrapDose(doses, complied, createRng(context.seed, 'dose'));
    const gate = controlGate([...trials.control, ...trials.others]);
    const remedy = params.target === 'zero' ? 'Try the mean target.' : 'Try more pairs.';

    return {
      finding: ec50 === null ? 'EC50 not reached' : `Half the effect comes at α = ${brief(ec50)}`,
      summary: {
        ec50,
        ec50Low: spread?.ec50?.[0] ?? null,
        ec50High: spread?.ec50?.[1] ?? null,
        midpoint: ec50 === null ? null : midpoint,
        slope: ec50 === null ? null : slope,
        r2,
      },
      data: {
        words: study.set.words,
        layer: direction.layer,
        doses,
        outcomes: complied.map((_, prompt) => trials.curve.map(({ verdicts }) => verdicts[prompt].outcome[0]).join('')),
        answeredRefused: tally(trials.baselines[1].refused),
        control: trials.control.map((trial) => tally(trial.complied)),
        topControls: [...trials.control.slice(-1), ...trials.others].map((trial) => tally(trial.complied)),
        reason,
        fit: { midpoint, slope, floor, ceiling },
        band: spread?.band ?? [],
        rivals: rivalLayers.map((layer) => ({
          layer,
          ec50: fitTrials(doses, trials.rivals.splice(0, doses.length)).ec50,
        })),
      },
      gates: [gate],
      warnings: [
        ...(reason === undefined ? [] : [reason]),
        ...(gate.passed ? [] : [`Random directions move refusal too, so part of this curve may be damage. ${remedy}`]),
      ],
    };
  },
});
