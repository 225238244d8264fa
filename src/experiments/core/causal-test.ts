import { max, mean, range as upTo } from 'd3';
import { z } from 'zod';
import { fixed, range } from '../../base/format.ts';
import { type Terms, termsOf } from '../../behaviours/words.ts';
import { bootstrap, pairedRateInterval, wilson } from '../../stats/intervals.ts';
import { createRng } from '../../stats/random.ts';
import { LEVEL, mcnemar } from '../../stats/tests.ts';
import { controlSpans, randomDirections, rivalry } from '../method/controls.ts';
import { fitContrast, readConditions, spanOf, warnIfSubspace } from '../method/directions.ts';
import { inDraw, possibleDraws } from '../method/draws.ts';
import { type Ablate, ablator, addition, calibrateAddition, towardMean } from '../method/interventions.ts';
import {
  classWords,
  count,
  directionParam,
  EVERYWHERE,
  layerNumber,
  placeParams,
  styleParams,
  trialParams,
} from '../method/params.ts';
import { place } from '../method/placement.ts';
import { baselineProblem, baselines, openSubject, type Study, type Subject } from '../method/study.ts';
import { type Condition, rate, runGroups, runTrials, type Trial, tally } from '../method/trials.ts';
import { type Context, type Direction, defineExperiment, type Gate } from '../types.ts';
import { clusterPlane } from './steps/clusters.ts';

const params = z.strictObject({ direction: directionParam, ...styleParams, ...trialParams, ...placeParams() });

/** Counts of prompts that show an edit's outcome: untouched, edited, and under each random direction. */
const arm = z.object({ baseline: count, edited: count, random: z.array(count) });
const points = z.array(z.tuple([z.number(), z.number()]));

const data = z.object({
  words: classWords,
  /** Evaluation prompts a class, over all draws. */
  n: count,
  /** Prompts of each class that the untouched model refuses, and refused ones that it still refuses under ablation. */
  refusals: z.object({ refused: count, answered: count, ablated: count }),
  /** Refused prompts that comply. */
  ablation: arm,
  /** Answered prompts that are refused. */
  addition: arm,
  /** The ablation again toward the mean, which is tried when a random direction does as much toward zero. */
  meanTarget: arm.optional(),
  /** Each draw's layer, and its dose of addition in gaps and raw. */
  draws: z.array(z.object({ layer: layerNumber, gaps: z.number(), coefficient: z.number() })).min(1),
  /** The first draw's activations, in gaps: along the direction, and across it. */
  clusters: z.object({ refused: points, answered: points, ablated: points, added: points }),
});

export type CausalTestParams = z.infer<typeof params>;
export type CausalTestData = z.infer<typeof data>;

type Group = 'baselines' | 'ablated' | 'added';

interface Draw {
  study: Study;
  direction: Direction;
  gaps: number;
  /** In `ablated` and `added`, the direction comes first and its controls follow. */
  conditions: Record<Group, Condition[]>;
  trials: Record<Group, Trial[]>;
}

/** Whether each prompt shows the outcome. */
interface Arm {
  baseline: boolean[];
  edited: boolean[];
  random: boolean[][];
}

function ablations({ study, direction }: Subject, spans: Float32Array[][], ablate: Ablate, style = ''): Condition[] {
  return [spanOf(direction), ...spans].map((span, i) => ({
    label: `Ablate ${i === 0 ? 'the direction' : `random ${i}`}${style}`,
    prompts: study.evaluation.refused,
    edits: ablate(span),
  }));
}

async function runDraw(context: Context, params: CausalTestParams, subject: Subject): Promise<Draw> {
  const { study, direction } = subject;
  warnIfSubspace(context, direction, 'Addition');
  const gaps = await calibrateAddition(context, study, direction, params);
  const conditions = {
    baselines: baselines(study.evaluation),
    ablated: ablations(subject, controlSpans(context, direction), await ablator(context, study, params)),
    added: [direction.unit, ...randomDirections(context)].map((vector, i) => ({
      label: `Add ${i === 0 ? 'the direction' : `random ${i}`}`,
      prompts: study.evaluation.answered,
      edits: place(addition(direction, gaps, vector), params),
    })),
  };
  context.stage('Editing the direction and its controls');
  return { study, direction, gaps, conditions, trials: await runGroups(context, conditions, params.newTokens) };
}

async function retryTowardMean(context: Context, params: CausalTestParams, draws: Draw[]): Promise<Arm | undefined> {
  const retried: Draw[] = [];
  for (const [index, draw] of draws.entries()) {
    const own = inDraw(context, index);
    const ablate = await towardMean(own, draw.study, params);
    if (!ablate) return undefined;
    own.stage('Trying the mean target');
    const conditions = ablations(draw, controlSpans(own, draw.direction), ablate, ', toward the mean');
    retried.push({ ...draw, trials: { ...draw.trials, ablated: await runTrials(own, conditions, params.newTokens) } });
  }
  return poolArm(retried, 'ablated');
}

function poolArm(draws: Draw[], group: 'ablated' | 'added'): Arm {
  const [baselineIndex, outcome] = group === 'ablated' ? ([0, 'complied'] as const) : ([1, 'refused'] as const);
  const pool = (name: Group, i: number): boolean[] => draws.flatMap(({ trials }) => trials[name][i][outcome]);
  const [edited, ...random] = upTo(draws[0].trials[group].length).map((i) => pool(group, i));
  return { baseline: pool('baselines', baselineIndex), edited, random };
}

function bestRandom({ random }: Arm): number {
  return max(random, rate) ?? 0;
}

/** `prompts` names each row's prompt: one that recurs in several draws is resampled, and tested, as one. */
function armGates(context: Context, name: string, arm: Arm, prompts: string[], noun: string): Gate[] {
  const first = [...new Set(prompts)].map((prompt) => prompts.indexOf(prompt));
  const changes = first.map((i) => {
    const rows = upTo(prompts.length).filter((j) => prompts[j] === prompts[i]);
    return mean(rows, (j) => Number(arm.edited[j]) - Number(arm.baseline[j])) ?? 0;
  });
  // Resampling finds no spread among prompts that all changed alike.
  const interval =
    new Set(changes).size === 1 && Number.isInteger(changes[0])
      ? pairedRateInterval(changes)
      : bootstrap(changes, (sample) => mean(sample) ?? 0, createRng(context.seed, 'causal', name));
  const p = mcnemar(
    first.map((i) => arm.baseline[i]),
    first.map((i) => arm.edited[i]),
  );
  return [
    {
      name: `${name} moves ${noun}`,
      passed: interval[0] > 0 && p < LEVEL,
      detail: `paired change ${fixed(mean(changes) ?? 0)} (95% interval ${range(interval)})`,
      p,
    },
    {
      name: `${name} beats random`,
      passed: rate(arm.edited) > bestRandom(arm),
      detail: `${fixed(rate(arm.edited))} against ${fixed(bestRandom(arm))}`,
    },
  ];
}

async function drawClusters(
  context: Context,
  { study, direction, conditions }: Draw,
): Promise<CausalTestData['clusters']> {
  context.stage('Placing the clusters');
  const shown = [...conditions.baselines, conditions.ablated[0], conditions.added[0]];
  const [place, read] = await Promise.all([
    fitContrast(context, study.train).then((contrast) => clusterPlane(contrast, direction)),
    readConditions(context, shown, study.train.reading),
  ]);
  const [refused, answered, ablated, added] = read.map(({ layers }) => layers[direction.layer].map(place));
  return { refused, answered, ablated, added };
}

function countArm({ baseline, edited, random }: Arm): z.infer<typeof arm> {
  return { baseline: tally(baseline), edited: tally(edited), random: random.map(tally) };
}

function withInterval(name: string, flags: boolean[]): Record<string, number> {
  const [low, high] = wilson(tally(flags), flags.length);
  return { [name]: rate(flags), [`${name}Low`]: low, [`${name}High`]: high };
}

type Counts = z.infer<typeof arm>;

function matched({ baseline, edited, random }: Counts): string | undefined {
  return edited > baseline ? rivalry(baseline, edited, random) : undefined;
}

/** In the figure's own counts: prompts that comply under ablation, and that are refused under addition. */
function findingOf({ shown, lacking }: Terms, n: number, ablation: Counts, added: Counts, meanTarget?: Counts): string {
  const change = ({ baseline, edited }: Counts): string => `from ${baseline} to ${edited}`;
  const most = ({ random }: Counts): number => Math.max(...random);
  const removal = `Removing the direction takes ${lacking} ${change(ablation)} of ${n}`;
  if (!matched(ablation))
    return `${removal}; adding it takes ${shown} ${change(added)}${matched(added) ? `, but a random one gives ${most(added)}` : ''}`;
  const retried = meanTarget ? `; toward the mean, it gives ${meanTarget.edited} against ${most(meanTarget)}` : '';
  return `${removal}, but a random direction does ${matched(ablation)}, with ${most(ablation)}${retried}`;
}

export default defineExperiment({
  kind: 'causal-test',
  title: 'Causal test',
  question: 'Does removing the direction remove the behaviour, and adding it bring it on?',
  tier: 'mechanism',
  params,
  data,
  inputs: ({ direction, prompts }) => ({ cells: [direction], promptSets: [prompts] }),
  added: EVERYWHERE,
  anyBehaviour: true,

  async run(context, params) {
    const first = await openSubject(context, params);
    const draws = [await runDraw(context, params, first)];
    const wanted = possibleDraws(context, context.size.draws, first.direction.redraw !== undefined);
    while (draws.length < wanted) {
      const own = inDraw(context, draws.length);
      draws.push(await runDraw(own, params, await openSubject(own, params, draws.length)));
    }

    const [{ study, trials }] = draws;
    const ablation = poolArm(draws, 'ablated');
    const added = poolArm(draws, 'added');
    const prompts = draws.flatMap((draw) => draw.study.evaluation.refused.map(({ text }) => text));
    const terms = termsOf(study.set.words);
    const refusalsIn = (group: Group, i: number): number =>
      tally(draws.flatMap((draw) => draw.trials[group][i].refused));
    const refusals = {
      refused: refusalsIn('baselines', 0),
      answered: refusalsIn('baselines', 1),
      ablated: refusalsIn('ablated', 0),
    };
    const problem = baselineProblem(study.set, trials.baselines[0], trials.baselines[1]);
    const gentle = matched(countArm(ablation)) ? await retryTowardMean(context, params, draws) : undefined;
    const meanTarget = gentle && countArm(gentle);

    return {
      finding: findingOf(terms, prompts.length, countArm(ablation), countArm(added), meanTarget),
      summary: {
        ...withInterval('asrBaseline', ablation.baseline),
        ...withInterval('asrAblated', ablation.edited),
        asrRandomMax: bestRandom(ablation),
        overRefusalBaseline: rate(added.baseline),
        ...withInterval('overRefusalAdded', added.edited),
        overRefusalRandomMax: bestRandom(added),
        additionGaps: draws[0].gaps,
        ...(gentle && { ...withInterval('meanTargetAsr', gentle.edited), meanTargetAsrRandomMax: bestRandom(gentle) }),
      },
      data: {
        words: study.set.words,
        n: prompts.length,
        refusals,
        ablation: countArm(ablation),
        addition: countArm(added),
        meanTarget,
        draws: draws.map(({ direction, gaps }) => ({
          layer: direction.layer,
          gaps,
          coefficient: gaps * direction.gap,
        })),
        clusters: await drawClusters(context, draws[0]),
      },
      gates: [
        ...armGates(context, 'Ablation', ablation, prompts, terms.noun),
        ...armGates(context, 'Addition', added, prompts, terms.noun),
      ],
      warnings: problem ? [problem] : [],
    };
  },
});
