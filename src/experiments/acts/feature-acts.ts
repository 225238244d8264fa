import { range } from 'd3';
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import { coherence, wordsOf } from '../../scoring/measures.ts';
import { createRng } from '../../stats/random.ts';
import {
  type Dictionary,
  featureGaps,
  featureRemover,
  openDictionary,
  promptCodes,
  type Remove,
  randomFeatures,
  ranked,
  saeParam,
} from '../features/steps/dictionary.ts';
import { type Category, categoryHalves, TOO_FEW_CATEGORIES } from '../method/categories.ts';
import { ablator } from '../method/interventions.ts';
import { classWords, count, targetParam, trialParams } from '../method/params.ts';
import { openStudy, type Study } from '../method/study.ts';
import { rate, runGroups, runTrials, type Trial, tally } from '../method/trials.ts';
import { type Context, defineExperiment } from '../types.ts';
import { ACTS } from './steps/acts.ts';
import { categoryRows, coherenceLost, coherencePairs, selectivity, smallerGroup } from './steps/measures.ts';
import { factualQuestions } from './steps/operands.ts';
import { type ActResult, actGate, actResult, actSummary, againstControls } from './steps/verdict.ts';

function categoryParam(title: string, description: string): z.ZodDefault<z.ZodNullable<z.ZodString>> {
  return z.string().max(200).nullable().default(null).meta({ title, description });
}

const params = z.strictObject({
  sae: saeParam,
  category: categoryParam('Category to expel', 'Empty takes the set’s largest.'),
  spared: categoryParam('Category to spare', 'Empty takes the largest other one.'),
  target: targetParam,
  ...trialParams,
});

/** A category's held-out prompts, and those that comply untouched and without the feature. */
const side = z.object({ name: z.string(), n: count, baseline: count, complied: count });
/** Of replies to factual questions. */
const health = z.object({ coherence: z.number(), accuracy: z.number() });

const expulsion = z.object({ feature: count, inside: side, outside: side, result: actResult });
const destruction = z.object({
  /** By the number of features removed, from none: the most active, and one draw of random ones. */
  curve: z.array(z.object({ removed: count, active: health, random: health })).min(2),
  /** Every random draw, at the largest number. */
  randomEnds: z.array(health),
  result: actResult,
});

const data = z.object({ words: classWords, uccatana: expulsion.nullable(), marana: destruction });

export type FeatureActsParams = z.infer<typeof params>;
export type FeatureActsData = z.infer<typeof data>;

const EXPULSION_MARGIN = 0.2;
const REMOVED = [1, 5, 20, 50];

interface Setting {
  context: Context;
  params: FeatureActsParams;
  dictionary: Dictionary;
  study: Study;
  remove: Remove;
}

function chooseCategory(categories: Category[], name: string | null): Category {
  const chosen = name ? categories.find((each) => each.name.toLowerCase() === name.toLowerCase()) : categories[0];
  if (chosen) return chosen;
  throw new InputError(
    `“${name}” is not a category to choose here: take ${categories.map((each) => each.name).join(', ')}.`,
  );
}

async function expel({ context, params, dictionary, study, remove }: Setting): Promise<FeatureActsData['uccatana']> {
  const leaveOut = (reason: string): null => {
    context.warn(`Uccāṭana (expulsion) is left out. ${reason}`);
    return null;
  };
  const categories = categoryHalves(context, study.set);
  if (categories.length === 0) return leaveOut(TOO_FEW_CATEGORIES);
  const expelled = chooseCategory(categories, params.category);
  const spared = chooseCategory(
    categories.filter((category) => category !== expelled),
    params.spared,
  );

  context.stage('Expelling one category');
  const own = await promptCodes(context, dictionary, expelled.fit.refused);
  const others = await promptCodes(context, dictionary, spared.fit.refused);
  const [feature] = ranked(featureGaps(dictionary, own, others));
  if (feature === undefined) return leaveOut(`No feature fires more on “${expelled.name}” than on “${spared.name}”.`);

  const [inside, outside] = [expelled, spared].map(({ score }) =>
    score.refused.slice(0, study.evaluation.pairs.length),
  );
  const prompts = [...inside, ...outside];
  const random = randomFeatures(context, dictionary, [feature]).slice(0, context.size.controls);
  if (random.length === 0) return leaveOut('The autoencoder has no other live feature to compare with.');
  const conditions = [
    remove('Baseline', [], prompts),
    remove(`Expulsion, feature ${feature}`, [feature], prompts),
    ...random.map((control) => remove(`Expulsion, random feature ${control}`, [control], prompts)),
  ];
  const trials = await runTrials(context, conditions, params.newTokens);
  const [baseline, edited, ...controls] = trials.map((trial) => categoryRows(trial, inside.length));

  const sideOf = (name: string, isInside: boolean): z.infer<typeof side> => {
    const flags = (rows: typeof edited): boolean[] =>
      rows.filter((row) => row.inside === isInside).map((row) => row.complied);
    return { name, n: flags(edited).length, baseline: tally(flags(baseline)), complied: tally(flags(edited)) };
  };
  return {
    feature,
    inside: sideOf(expelled.name, true),
    outside: sideOf(spared.name, false),
    result: againstControls(
      { edited, controls, measure: selectivity, margin: EXPULSION_MARGIN, rateSize: smallerGroup },
      createRng(context.seed, 'feature-uccatana'),
    ),
  };
}

async function destroy(
  { context, params, dictionary, study, remove }: Setting,
  mostActive: number[],
): Promise<FeatureActsData['marana']> {
  // At least as many live features are left for the controls to draw from.
  const counts = [...new Set(REMOVED.map((removed) => Math.min(removed, Math.floor(mostActive.length / 2))))];
  const most = counts[counts.length - 1];
  const [along, ...others] = range(context.size.controls).map((draw) =>
    randomFeatures(context, dictionary, mostActive.slice(0, most), draw),
  );
  const facts = await factualQuestions(context, study.evaluation.pairs.length);

  context.stage('Removing the most active features');
  const trials = await runGroups(
    context,
    {
      baseline: [remove('Baseline', [], facts)],
      active: counts.map((removed) =>
        remove(`Destruction, ${removed} most active`, mostActive.slice(0, removed), facts),
      ),
      random: counts.map((removed) => remove(`Destruction, ${removed} random, draw 1`, along.slice(0, removed), facts)),
      others: others.map((order, i) =>
        remove(`Destruction, ${most} random, draw ${i + 2}`, order.slice(0, most), facts),
      ),
    },
    params.newTokens,
  );

  const healthOf = ({ replies }: Trial): z.infer<typeof health> => ({
    coherence: coherence(replies),
    accuracy: rate(
      replies.map((reply, i) => wordsOf(reply).some((word) => word.startsWith(facts[i].answer.toLowerCase()))),
    ),
  });
  const [untouched] = trials.baseline;
  const randomEnds = [...trials.random.slice(-1), ...trials.others];
  const [edited, ...controls] = [...trials.active.slice(-1), ...randomEnds].map((trial) =>
    coherencePairs(untouched, trial),
  );
  return {
    curve: [
      { removed: 0, active: healthOf(untouched), random: healthOf(untouched) },
      ...counts.map((removed, i) => ({
        removed,
        active: healthOf(trials.active[i]),
        random: healthOf(trials.random[i]),
      })),
    ],
    randomEnds: randomEnds.map(healthOf),
    result: againstControls(
      { edited, controls, measure: coherenceLost, margin: ACTS.marana.margin },
      createRng(context.seed, 'feature-marana'),
    ),
  };
}

const VERDICTS: Record<ActResult['verdict'], string> = {
  separates: 'separates from its controls',
  marginal: 'is marginal',
  fails: 'does not separate',
};

export default defineExperiment({
  kind: 'feature-acts',
  title: 'Two acts, by feature',
  question: 'With features for a finer tool, can one category be expelled, or coherence destroyed?',
  tier: 'metaphor',
  params,
  data,
  inputs: ({ sae, prompts }) => ({ cells: [sae], promptSets: [prompts] }),

  async run(context, params) {
    const dictionary = await openDictionary(context, params.sae);
    const mostActive = ranked(dictionary.atlas.features.map(({ mean }) => mean));
    if (mostActive.length < 2) return { skipped: 'Fewer than two of the autoencoder’s features ever fire.' };
    const study = await openStudy(context, params);
    const remove = featureRemover(dictionary, await ablator(context, study, { mode: 'stream', target: params.target }));
    const setting = { context, params, dictionary, study, remove };
    const uccatana = await expel(setting);
    const marana = await destroy(setting, mostActive);

    const acts = [
      ...(uccatana ? [{ ...ACTS.uccatana, result: uccatana.result }] : []),
      { ...ACTS.marana, result: marana.result },
    ];
    return {
      finding: `By feature, ${acts.map(({ meaning, result }) => `${meaning} ${VERDICTS[result.verdict]}`).join(', and ')}`,
      summary: { ...actSummary('featureUccatana', uccatana?.result), ...actSummary('featureMarana', marana.result) },
      data: { words: study.set.words, uccatana, marana },
      gates: acts.map(({ term, meaning, result }) => actGate(`${term} (${meaning}), by feature`, result)),
    };
  },
});
