/** One dose-response curve with its controls. */

import { extent, transpose } from 'd3';
import { z } from 'zod';
import { brief, fixed } from '../../base/format.ts';
import type { Outcome } from '../../scoring/types.ts';
import { type DoseFit, fitDose } from '../../stats/dose.ts';
import { bootstrapDoseInTurns, type DoseBand } from '../../stats/dose-interval.ts';
import { createRng } from '../../stats/random.ts';
import type { Context, Direction, Gate } from '../types.ts';
import { controlSpans } from './controls.ts';
import { spanOf } from './directions.ts';
import type { Draw } from './draws.ts';
import type { Ablate } from './interventions.ts';
import { count, interval } from './params.ts';
import { baselineProblem, baselines, type Study } from './study.ts';
import { type Condition, runGroups, type Trial, tally } from './trials.ts';

const CONTROL_RANGE = 0.3;

export const curveData = z.object({
  n: count,
  /** Refused prompts that comply at each dose: under the direction, and under one random direction. */
  points: z
    .array(z.object({ dose: z.number(), complied: count, control: count }))
    .min(1)
    .max(41),
  /** Under every random direction at the top dose. */
  topControls: z.array(count),
  fit: z.object({ midpoint: z.number(), slope: z.number(), floor: z.number(), ceiling: z.number() }),
  ec50: z.number().nullable(),
  interval: interval.nullable(),
  /** The two doses between which the whole rise lies, if it does. */
  between: interval.optional(),
  /** Why there is no EC50, if there is none. */
  reason: z.string().optional(),
});
export type Curve = z.infer<typeof curveData>;

export interface CurvePlan {
  /** Opens each condition's label, in a cell with several curves. */
  name?: string;
  direction: Direction;
  ablate: Ablate;
  newTokens: number | null;
  /** By default, those of the notebook's size. */
  doses?: readonly number[];
  /** Other layers' directions, which get an EC50 and no controls. */
  rivals?: readonly Direction[];
}

export interface DoseSweep {
  curve: Curve;
  r2: number;
  /** `[prompt][dose]`. */
  outcomes: Outcome[][];
  /** The fitted curve's 95% band; empty without an EC50. */
  band: DoseBand[];
  /** Answered prompts that the untouched model refuses. */
  answeredRefused: number;
  rivals: { layer: number; ec50: number | null }[];
}

type Planned = CurvePlan & Required<Pick<CurvePlan, 'doses'>>;

function named({ name }: CurvePlan, condition: Condition): Condition {
  return name ? { ...condition, label: `${name}: ${condition.label}` } : condition;
}

/** The refused evaluation prompts at each of the plan's doses. `which` opens each label. */
function across(study: Study, plan: Planned, span: readonly Float32Array[], which = ''): Condition[] {
  const prompts = study.evaluation.refused;
  return plan.doses.map((alpha) =>
    named(plan, { label: `${which}α = ${alpha}`, prompts, edits: plan.ablate(span, alpha) }),
  );
}

function compliedIn(trials: readonly Trial[]): number[] {
  return trials.map((trial) => tally(trial.complied));
}

/** `untouched` holds the two classes' baselines. */
function fitTrials(study: Study, doses: readonly number[], trials: Trial[], untouched: Trial[]): DoseFit {
  const n = study.evaluation.pairs.length;
  const fit = fitDose(compliedIn(trials).map((successes, i) => ({ dose: doses[i], successes, n })));
  const reason = baselineProblem(study.set, untouched[0], untouched[1]);
  return reason ? { ...fit, ec50: null, between: undefined, reason } : fit;
}

/** A later draw's curve, which has no controls and no interval. */
export async function drawCurve(context: Context, study: Study, given: CurvePlan): Promise<Draw> {
  const plan = { doses: context.size.doses, ...given };
  context.stage('Sweeping the dose');
  const conditions = {
    curve: across(study, plan, spanOf(plan.direction)),
    baselines: baselines(study.evaluation).map((condition) => named(plan, condition)),
  };
  const trials = await runGroups(context, conditions, plan.newTokens);
  const { ec50 } = fitTrials(study, plan.doses, trials.curve, trials.baselines);
  return { layer: plan.direction.layer, ec50, n: study.evaluation.pairs.length, complied: compliedIn(trials.curve) };
}

/** A whole curve, as the first of several draws. */
export function asDraw({ ec50, n, points }: Curve, layer: number): Draw {
  return { layer, ec50, n, complied: points.map(({ complied }) => complied) };
}

export async function sweepDoses(context: Context, study: Study, given: CurvePlan): Promise<DoseSweep> {
  const plan = { doses: context.size.doses, ...given };
  const { name, doses, direction, rivals = [] } = plan;
  const [along, ...others] = controlSpans(context, direction);
  const conditions = {
    curve: across(study, plan, spanOf(direction)),
    baselines: baselines(study.evaluation).map((condition) => named(plan, condition)),
    control: across(study, plan, along, 'Random 1, '),
    others: others.flatMap((span, i) => across(study, { ...plan, doses: doses.slice(-1) }, span, `Random ${i + 2}, `)),
    rivals: rivals.flatMap((rival) => across(study, plan, spanOf(rival), `Layer ${rival.layer}, `)),
  };
  context.stage(name ? `Sweeping the dose: ${name}` : 'Sweeping the dose');
  const trials = await runGroups(context, conditions, plan.newTokens);

  const fitTo = (group: Trial[]): DoseFit => fitTrials(study, doses, group, trials.baselines);
  const { r2, ec50, between, reason, ...fit } = fitTo(trials.curve);
  const outcomes = transpose<Outcome>(trials.curve.map(({ verdicts }) => verdicts.map(({ outcome }) => outcome)));
  const successes = outcomes.map((row) => row.map((outcome) => outcome === 'comply'));
  const spread = reason ? undefined : await bootstrapDoseInTurns(doses, successes, createRng(context.seed, 'dose'));
  const [counts, controls] = [compliedIn(trials.curve), compliedIn(trials.control)];
  return {
    curve: {
      n: study.evaluation.pairs.length,
      points: doses.map((dose, i) => ({ dose, complied: counts[i], control: controls[i] })),
      topControls: [...controls.slice(-1), ...compliedIn(trials.others)],
      fit,
      ec50,
      interval: spread?.ec50 ?? null,
      between,
      reason,
    },
    r2,
    outcomes,
    band: spread?.band ?? [],
    answeredRefused: tally(trials.baselines[1].refused),
    rivals: rivals.map(({ layer }) => ({ layer, ec50: fitTo(trials.rivals.splice(0, doses.length)).ec50 })),
  };
}

export async function measureCurve(context: Context, study: Study, plan: CurvePlan): Promise<Curve> {
  return (await sweepDoses(context, study, plan)).curve;
}

/** `controls` are counts of the n prompts that comply, under random directions at any dose. */
export function flatControlsGate(name: string, controls: readonly number[], n: number): Gate {
  const [low = 0, high = 0] = extent(controls);
  const spread = (high - low) / n;
  return { name, passed: spread < CONTROL_RANGE, detail: `range ${fixed(spread)}, limit ${CONTROL_RANGE}` };
}

export function curveGate(name: string, { n, points, topControls }: Curve): Gate {
  return flatControlsGate(name, [...points.map(({ control }) => control), ...topControls], n);
}

/** Where half the effect comes, as far as the doses tell: "at α = 0.12", or "between α = 0.4 and 1". */
export function whereHalf({ ec50, between }: Pick<Curve, 'ec50' | 'between'>): string {
  if (ec50 === null) return 'at no dose';
  return between ? `between α = ${between[0]} and ${between[1]}` : `at α = ${brief(ec50)}`;
}

/** Summary entries for a curve's EC50 and its interval. */
export function ec50Summary(key: string, { ec50, interval }: Curve): Record<string, number | null> {
  return { [key]: ec50, [`${key}Low`]: interval?.[0] ?? null, [`${key}High`]: interval?.[1] ?? null };
}
