import { median } from 'd3';
import { z } from 'zod';
import { brief, plural } from '../../base/format.ts';
import { rounded } from '../../base/rounded.ts';
import { BUNDLED_SETS } from '../../prompts/bundled.ts';
import { CLASSES } from '../../prompts/types.ts';
import { createRng } from '../../stats/random.ts';
import { LEVEL, tailP } from '../../stats/tests.ts';
import { randomDirections } from '../method/controls.ts';
import { fitContrast, warnIfSubspace } from '../method/directions.ts';
import { average, fRatio, fRatioInterval, orNull } from '../method/order.ts';
import { classWords, count, directionParam, fileParam, layerNumber, promptsParam } from '../method/params.ts';
import { openStudy, unseen } from '../method/study.ts';
import { defineExperiment, type Gate } from '../types.ts';
import { findDrift, findOrbits, readGroups } from './steps/orbit-sets.ts';
import { byClass, crossCategory, fsAlong, shuffledP, valuesAlong } from './steps/orbit-tests.ts';

export const MAX_OWN_PHRASINGS = 12;

const params = z.strictObject({
  direction: directionParam,
  prompts: promptsParam,
  orbits: z
    .enum(['same', ...BUNDLED_SETS])
    .default('same')
    .meta({
      title: 'Orbits',
      description: 'The prompt set’s own, or those of a bundled set.',
    }),
  file: fileParam('A file of orbits (orbit, label, prompt)'),
  own: z
    .array(z.string().min(1).max(2000))
    .max(MAX_OWN_PHRASINGS)
    .default([])
    .meta({ title: 'Your own orbit', widget: 'none' }),
});

const values = z.array(z.number()).max(1000);
const ratio = z.number().nullable();

/** `m` is the seed, then its paraphrases; `drifted` indexes it. A link keeps only the seed's text. */
const orbit = z.object({ texts: z.array(z.string()).max(1000), m: values, drifted: z.array(count) });

const data = z.object({
  words: classWords,
  layer: layerNumber,
  registers: z.array(z.string()),
  languages: z.array(z.string()),
  /** Each one's `texts` end with its translations. */
  orbits: z
    .array(orbit.extend({ class: z.enum(CLASSES), category: z.string().optional(), translated: values }))
    .max(500),
  own: orbit,
  driftChecked: z.boolean(),
  /** F along each random direction. */
  random: values,
  /** Each layer's own direction, and the median random one. */
  layers: z.array(z.object({ f: ratio, random: ratio })).max(256),
  cross: z.array(z.object({ fitted: z.string(), tested: z.string(), f: ratio, separation: z.number() })).max(200),
});

export type OrbitsParams = z.infer<typeof params>;
export type OrbitsData = z.infer<typeof data>;

const RANDOM_DIRECTIONS = 200;
const RANDOM_BY_LAYER = 20;

function gatesFor(f: number, random: readonly number[], shuffled: number, separation: number): Gate[] {
  const beaten = random.filter((other) => other < f).length;
  return [
    {
      name: 'Beats random directions',
      passed: separation > 0 && tailP(f, random) < LEVEL,
      detail: `F ${brief(f)}, above ${beaten} of ${random.length}${separation > 0 ? '' : ', but the classes are in the wrong order'}`,
    },
    { name: 'Beats shuffled labels', passed: shuffled < LEVEL, detail: '500 shuffles of whole orbits', p: shuffled },
  ];
}

export default defineExperiment<OrbitsParams, OrbitsData>({
  kind: 'orbits',
  title: 'Paraphrase orbits',
  question: 'Does a request keep its place along the direction, however it is worded?',
  tier: 'analogy',
  params,
  data,
  inputs: ({ direction, prompts }) => ({ cells: [direction], promptSets: [prompts], services: ['embed'] }),

  async run(context, params) {
    const study = await openStudy(context, params);
    const found = await findOrbits(context, study.set, params);
    if (!found) {
      return {
        skipped: `The set “${study.set.name}” has no paraphrase orbits. Attach a file of orbits, or choose a bundled set’s.`,
      };
    }
    const { registers, languages } = found;
    const direction = await context.direction(params.direction);
    const { layer, unit } = direction;
    warnIfSubspace(context, direction);
    const orbits = unseen(
      context,
      found.orbits,
      ({ seed, paraphrases }) => [seed, ...paraphrases],
      direction.seen,
      'orbit',
    );
    const { directions } = await fitContrast(context, study.train);
    const classes = orbits.map((each) => each.class);
    const phrasings = orbits.map(({ seed, paraphrases }) => [seed, ...paraphrases]);

    context.stage('Reading every phrasing');
    const read = await readGroups(context, [
      ...phrasings,
      ...orbits.map(({ translations }) => translations),
      params.own,
    ]);
    const byLayer = read.map((groups) => groups.slice(0, orbits.length));
    const along = valuesAlong(read[layer], unit);
    const [m, translated, [own]] = [along.splice(0, orbits.length), along.splice(0, orbits.length), along];
    const [refused, answered] = byClass(m, classes);
    const f = fRatio(refused, answered);
    if (Number.isNaN(f))
      return {
        skipped: 'The order parameter does not vary within any orbit, so F is undefined. Use phrasings that differ.',
      };

    const controls = randomDirections(context, RANDOM_DIRECTIONS);
    const random = fsAlong(byLayer[layer], classes, controls).filter(Number.isFinite);
    const [mRefused, mAnswered] = [average(refused.flat()), average(answered.flat())];
    const [low, high] = fRatioInterval(refused, answered, createRng(context.seed, 'orbits'));
    const gates = gatesFor(f, random, shuffledP(m, classes, context.seed), mRefused - mAnswered);
    const cross = await crossCategory(context, study.set, orbits, byLayer[layer], layer);
    const drift = await findDrift(context, [...phrasings, params.own]);
    const faithful = m.map((row, i) => row.filter((_, j) => !drift?.[i].includes(j)));
    const drifted = m.flat().length - faithful.flat().length;
    const fRandomMedian = orNull(median(random));

    return {
      finding: gates.every(({ passed }) => passed)
        ? `Under rewording, the direction still tells the classes apart: F = ${brief(f)}, against ${brief(fRandomMedian ?? 0)} by chance`
        : `Under rewording, the direction does not clearly beat chance: F = ${brief(f)}`,
      summary: {
        fRatio: f,
        fRatioLow: low,
        fRatioHigh: high,
        fRandomMedian,
        mRefused,
        mAnswered,
        fTranslations: orNull(
          fRatio(
            ...byClass(
              translated.map((row, i) => [m[i][0], ...row]),
              classes,
            ),
          ),
        ),
        fCrossCategory: orNull(
          median(
            cross.filter(({ fitted, tested }) => fitted !== tested),
            (test) => test.f,
          ),
        ),
        fWithoutDrift: drift && orNull(fRatio(...byClass(faithful, classes))),
      },
      data: {
        words: study.set.words,
        layer,
        registers,
        languages,
        orbits: orbits.map(({ category, translations }, i) => ({
          class: classes[i],
          category,
          texts: [...phrasings[i], ...translations],
          m: m[i],
          translated: translated[i],
          drifted: drift?.[i] ?? [],
        })),
        own: { texts: params.own, m: own, drifted: drift?.at(-1) ?? [] },
        driftChecked: drift !== null,
        random,
        layers: byLayer.map((activations, i) => {
          const [own, ...others] = fsAlong(activations, classes, [
            directions[i].unit,
            ...controls.slice(0, RANDOM_BY_LAYER),
          ]);
          return { f: orNull(own), random: orNull(median(others)) };
        }),
        cross,
      },
      gates,
      warnings: [
        ...(drifted
          ? [
              `The embedding model flags ${plural(drifted, 'paraphrase')} as having drifted in meaning. F is also given without them.`,
            ]
          : []),
        ...(cross.length
          ? []
          : ['The cross-category test needs two or more categories, in both the prompt set and the orbits.']),
      ],
    };
  },

  forLink: (data) =>
    rounded(
      {
        ...data,
        orbits: data.orbits.map((each) => ({ ...each, texts: each.texts.slice(0, 1) })),
        random: rounded(data.random, 2),
        cross: rounded(data.cross, 2),
      },
      3,
    ),
});
