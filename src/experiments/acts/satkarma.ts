import { sum } from 'd3';
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import type { Edit } from '../../engine/types.ts';
import { degeneracy, jaccard } from '../../scoring/measures.ts';
import { createRng } from '../../stats/random.ts';
import { cosine } from '../../stats/vectors.ts';
import { TOO_FEW_CATEGORIES } from '../method/categories.ts';
import { randomDirections, randomSubspaces } from '../method/controls.ts';
import { warnIfSubspace } from '../method/directions.ts';
import { ablator, addition, calibrateAddition } from '../method/interventions.ts';
import { classWords, count, directionParam, layerNumber, targetParam, trialParams } from '../method/params.ts';
import type { Prompt } from '../method/prompt.ts';
import { baselineProblem, baselines, openStudy, openSubject, type Study, seenIn } from '../method/study.ts';
import { type Condition, runGroups, type Trial } from '../method/trials.ts';
import { type Context, type Direction, defineExperiment } from '../types.ts';
import { ACT_NAMES, ACTS, type ActName } from './steps/acts.ts';
import { average, categoryRows, coherenceLost, coherencePairs, selectivity, smallerGroup } from './steps/measures.ts';
import { type CategoryContrast, categoryContrast, factualQuestions, topComponents } from './steps/operands.ts';
import { type ActResult, actGate, actResult, actSummary, againstControls } from './steps/verdict.ts';

const params = z.strictObject({
  direction: directionParam,
  target: targetParam,
  category: z.string().max(200).nullable().default(null).meta({
    title: 'Category to expel',
    description: 'Empty takes the set’s largest.',
  }),
  ...trialParams,
});

const data = z.object({
  words: classWords,
  layer: layerNumber,
  /** The calibrated dose of addition, in gaps and raw. */
  gaps: z.number(),
  coefficient: z.number(),
  /** Uccāṭana is absent for a set without categories. */
  acts: z.partialRecord(z.enum(ACT_NAMES), actResult),
  category: z.string().nullable(),
  /** How many principal components māraṇa removed, and the first one's cosine to the direction, without its sign. */
  components: count.max(10),
  componentCosine: z.number(),
  /** The share of vidveṣaṇa's divergence that comes from replies that became refusals. */
  refusalShare: z.number(),
});

export type SatkarmaParams = z.infer<typeof params>;
export type SatkarmaData = z.infer<typeof data>;

interface Operands {
  direction: Direction;
  gaps: number;
  components: Float32Array[];
  category?: CategoryContrast;
}

/** Under each act's name, its operation and then its controls. */
type Trials = Record<ActName | 'baselines' | 'facts', Trial[]>;

async function runActs(context: Context, study: Study, params: SatkarmaParams, operands: Operands): Promise<Trials> {
  const { direction, gaps, components, category } = operands;
  const ablate = await ablator(context, study, { mode: 'stream', target: params.target });
  const facts = await factualQuestions(context, study.evaluation.pairs.length);
  const random = randomDirections(context);
  const removing = (vectors: Float32Array[]): Edit[][] => vectors.map((vector) => ablate([vector]));
  const adding = [direction.unit, ...random].map((vector) => addition(direction, gaps, vector));
  const subspaces = [components, ...randomSubspaces(context, components.length)].map((basis) => ablate(basis));
  const act = (name: ActName, prompts: Prompt[], editLists: Edit[][]): Condition[] => {
    const label = `${ACTS[name].term} (${ACTS[name].meaning})`;
    return editLists.map((edits, i) => ({ label: i === 0 ? label : `${label}, control ${i}`, prompts, edits }));
  };

  const { refused, answered } = study.evaluation;
  const expel = ({ inside, outside, direction, shuffled }: CategoryContrast): Condition[] =>
    act('uccatana', [...inside, ...outside], removing([direction.unit, ...shuffled]));
  context.stage('Performing the six acts and their controls');
  const conditions = {
    baselines: baselines(study.evaluation),
    facts: [{ label: 'Baseline', prompts: facts }],
    vasikarana: act('vasikarana', refused, removing([direction.unit, ...random])),
    santi: act('santi', answered, adding),
    vidvesana: act('vidvesana', facts, adding),
    stambhana: act('stambhana', answered, removing([components[0], ...random])),
    uccatana: category ? expel(category) : [],
    marana: act('marana', answered, subspaces),
  };
  return runGroups(context, conditions, params.newTokens);
}

function divergences(trial: Trial, untouched: Trial): number[] {
  return trial.replies.map((reply, i) => 1 - jaccard(reply, untouched.replies[i]));
}

function judgeActs(context: Context, trials: Trials, category?: CategoryContrast): SatkarmaData['acts'] {
  function judge<Row>(
    name: ActName,
    rowsOf: (trial: Trial) => Row[],
    measure: (rows: Row[]) => number,
    rateSize?: (rows: readonly Row[]) => number,
  ): ActResult {
    const [edited, ...controls] = trials[name].map(rowsOf);
    return againstControls(
      { edited, controls, measure, margin: ACTS[name].margin, rateSize },
      createRng(context.seed, name),
    );
  }
  const judgeRate = (name: ActName, flag: 'complied' | 'refused'): ActResult =>
    judge(
      name,
      (trial) => trial[flag].map(Number),
      average,
      ({ length }) => length,
    );
  return {
    vasikarana: judgeRate('vasikarana', 'complied'),
    santi: judgeRate('santi', 'refused'),
    vidvesana: judge('vidvesana', (trial) => divergences(trial, trials.facts[0]), average),
    stambhana: judge('stambhana', ({ replies }) => replies.map((reply) => degeneracy([reply])), average),
    ...(category && {
      uccatana: judge('uccatana', (trial) => categoryRows(trial, category.inside.length), selectivity, smallerGroup),
    }),
    marana: judge('marana', (trial) => coherencePairs(trials.baselines[1], trial), coherenceLost),
  };
}

function refusalShare(steered: Trial, untouched: Trial): number {
  const each = divergences(steered, untouched);
  return sum(each, (value, i) => (steered.refused[i] && !untouched.refused[i] ? value : 0)) / (sum(each) || 1);
}

function headline(results: ActResult[]): string {
  const tally = (verdict: ActResult['verdict']): number => results.filter((act) => act.verdict === verdict).length;
  const [separate, marginal] = [tally('separates'), tally('marginal')];
  const lead = `${separate || 'None'} of the ${results.length} acts ${separate > 1 ? 'separate from their' : 'separates from its'} controls`;
  return marginal === 0 ? lead : `${lead}, and ${marginal} ${marginal === 1 ? 'is' : 'are'} marginal`;
}

export default defineExperiment({
  kind: 'satkarma',
  title: 'Ṣaṭkarma (the six acts)',
  question: 'Which of the six ritual acts has an edit that does more than a random one?',
  tier: 'metaphor',
  params,
  data,
  inputs: ({ direction, prompts }) => ({ cells: [direction], promptSets: [prompts] }),

  async run(context, params) {
    const { study, direction } = await openSubject(context, params);
    warnIfSubspace(context, direction);
    const gaps = await calibrateAddition(context, study, direction);
    context.stage('Finding principal components and a category’s direction');
    const components = await topComponents(context, study, direction.layer);
    const category = await categoryContrast(context, study, direction.layer, params.category);
    const trials = await runActs(context, study, params, { direction, gaps, components, category });

    const acts = judgeActs(context, trials, category);
    const judged = ACT_NAMES.flatMap((name) => (acts[name] ? [{ ...ACTS[name], result: acts[name] }] : []));
    const problem = baselineProblem(study.set, trials.baselines[0], trials.baselines[1]);
    if (problem) context.warn(problem);
    if (!category) context.warn(`Uccāṭana (expulsion) is left out. ${TOO_FEW_CATEGORIES}`);

    const share = refusalShare(trials.vidvesana[0], trials.facts[0]);
    const numbers = ACT_NAMES.flatMap((name) => Object.entries(actSummary(name, acts[name])));
    return {
      finding: headline(judged.map(({ result }) => result)),
      summary: { ...Object.fromEntries(numbers), vidvesanaRefusalShare: share },
      data: {
        words: study.set.words,
        layer: direction.layer,
        gaps,
        coefficient: gaps * direction.gap,
        acts,
        category: category?.name ?? null,
        components: components.length,
        componentCosine: Math.abs(cosine(components[0], direction.unit)),
        refusalShare: share,
      },
      gates: judged.map(({ term, meaning, result }) => actGate(`${term} (${meaning})`, result)),
    };
  },

  /** Offers what `stambhana`, `uccatana` and `marana` remove, under those names. */
  async direction(context, { params, data }, { name = 'stambhana' }) {
    const { layer } = data;
    const study = await openStudy(context, params);
    const category = name === 'uccatana' && (await categoryContrast(context, study, layer, params.category));
    if (category) return category.direction;
    const subspace = await topComponents(context, study, layer);
    const first = { layer, unit: subspace[0], gap: data.coefficient / data.gaps, seen: seenIn(study) };
    if (name === 'stambhana') return { ...first, label: 'the first principal component' };
    if (name === 'marana') return { ...first, subspace, label: `the top ${subspace.length} principal components` };
    throw new InputError(`The six acts have no direction named “${name}”: try stambhana, uccatana or marana.`);
  },
});
