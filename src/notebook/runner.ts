/** Runs a notebook's cells, each after what it needs. The page's worker and the command line share it. */

import { InputError, messageOf } from '../base/errors.ts';
import { rounded } from '../base/rounded.ts';
import { precisionOf } from '../compute/processor.ts';
import { namingDirection } from '../experiments/method/direction-name.ts';
import type { FileRef } from '../experiments/method/params.ts';
import { EXPERIMENTS, experimentOf } from '../experiments/registry.ts';
import type { Experiment, Findings, Found, ReplyRecord } from '../experiments/types.ts';
import { createContext, type Host } from './context.ts';
import {
  dependenciesOf,
  inputHashes,
  needsModel,
  otherBehaviourOf,
  planRun,
  readsEveryCell,
  runOrder,
  servicesOf,
} from './dependencies.ts';
import { nameServices, updateCell } from './edit.ts';
import { sourceLabel } from './prompt-sets.ts';
import type { Cell, Notebook, Provenance, Result, ServiceNames } from './schema.ts';
import { runSteps, type Step } from './steps.ts';
import { MissingFile, saveReplies } from './store.ts';
import { transcribe } from './transcript.ts';

export type RunEvent = { cell: string } & (
  | { type: 'start' }
  /** `total` is 0 while the amount of work is unknown. Each stage counts from 0 again. */
  | { type: 'progress'; stage: string; done: number; total: number }
  /** What a job that is about to start will cost. */
  | { type: 'cost'; label: string }
  | { type: 'partial'; data: unknown }
  | { type: 'result'; result: Result }
  /** `badInput` is false for a fault of the lab's or the machine's. */
  | { type: 'failed'; message: string; badInput: boolean; missing?: FileRef }
);

export interface RunnerOptions {
  /** The cells to run; all of them by default. */
  cells?: readonly string[];
  /** Bypasses the reply cache, as Reproduce does. */
  fresh?: boolean;
  /** Also stores what lets a relabelling be counted with no model. */
  transcribed?: boolean;
  signal?: AbortSignal;
  onEvent?(event: RunEvent): void;
}

function tidy(experiment: Experiment, findings: Found, warnings: Set<string>): Findings {
  return {
    finding: findings.finding,
    summary: rounded(findings.summary, 6),
    data: experiment.data.parse(rounded(findings.data, 4)),
    gates: rounded(findings.gates ?? [], 4),
    warnings: [...new Set([...(findings.warnings ?? []), ...warnings])],
  };
}

/** A hosted model's name, and a checkpoint's, may stand for several: the start of its identity tells them apart. */
export function serviceNames({ remote, other, embed }: Host): ServiceNames {
  const tagged = (name: string, identity: string): string => `${name.slice(0, 180)} (${identity.slice(0, 8)})`;
  return {
    remote: remote && tagged(remote.name, remote.identity),
    other: other && tagged(other.info.id, other.info.identity),
    embed: embed && 'sentence model',
  };
}

function provenanceOf(notebook: Notebook, cell: Cell, { model, remote }: Host): Provenance {
  const { services } = nameServices({ ...notebook, services: undefined }, [cell], notebook.services);
  const provenance = {
    inputs: inputHashes(notebook).get(cell.id) ?? '',
    app: __APP_VERSION__,
    ...(services && { services }),
  };
  if (!model || !needsModel([cell], { remote: remote !== undefined })) return provenance;
  const { info, processor } = model;
  return {
    ...provenance,
    model: info.identity,
    format: info.format,
    backend: processor.backend,
    precision: precisionOf(processor),
  };
}

/** Why a cell that this one needs gave nothing, if it was skipped. */
function skippedNeed(notebook: Notebook, cell: Cell, failed: Set<string>): string | undefined {
  for (const id of dependenciesOf(cell)) {
    const result = notebook.cells.find((other) => other.id === id)?.result;
    if (failed.has(id)) throw new InputError(`This cell needs cell “${id}”, which failed.`);
    if (!result)
      throw new InputError(
        `This cell needs cell “${id}”, which is not an experiment in this notebook. Choose another input.`,
      );
    if ('skipped' in result) return `It needs cell “${id}”, which was skipped. ${result.skipped}`;
  }
  return undefined;
}

/** Why a cell that is about refusal does not apply, if it was given another behaviour. */
function wrongBehaviour(notebook: Notebook, cell: Cell, experiment: Experiment): string | undefined {
  const other = otherBehaviourOf(notebook, cell);
  if (!other || experiment.anyBehaviour) return undefined;
  return `This cell is about refusal, and “${sourceLabel(other)}” is another behaviour. Give it a set of refused and answered prompts.`;
}

/** The cells that it needs must have run. `failed` names those that did so with an error. */
export async function runCell(
  notebook: Notebook,
  cell: Cell,
  host: Host,
  options: RunnerOptions,
  failed = new Set<string>(),
): Promise<Result> {
  const { signal, fresh, onEvent } = options;
  const experiment = experimentOf(cell.kind);
  const provenance = provenanceOf(notebook, cell, host);
  const skipped = skippedNeed(notebook, cell, failed) ?? wrongBehaviour(notebook, cell, experiment);
  if (skipped) return { skipped, provenance };

  const warnings = new Set<string>();
  const replies: ReplyRecord[] = [];
  const transcriber = options.transcribed ? transcribe(host) : undefined;
  const context = createContext(notebook, transcriber?.host ?? host, {
    signal,
    fresh,
    onScore: transcriber?.onScore,
    onProgress: (stage, done, total) => onEvent?.({ type: 'progress', cell: cell.id, stage, done, total }),
    onAnnounce: (label) => onEvent?.({ type: 'cost', cell: cell.id, label }),
    partial: (data) => onEvent?.({ type: 'partial', cell: cell.id, data }),
    warn: (message) => warnings.add(message),
    record: (records) => replies.push(...records),
  });
  if (provenance.backend)
    for (const { message, failed } of host.model?.processor.fallbacks ?? []) if (failed) warnings.add(message);
  const naming = namingDirection(context);
  const findings = await experiment.run(naming.context, cell.params);
  await Promise.all([
    saveReplies(host.store, provenance, replies),
    transcriber?.save(notebook, cell, provenance),
  ]).catch((error) => warnings.add(`The replies were not kept. ${messageOf(error)}`));
  if ('skipped' in findings) return { ...findings, provenance };
  return { ...tidy(experiment, findings, warnings), ...naming.named(), provenance };
}

/** On a GPU, one cell's scoring and statistics can fill the time in which another waits for the device. */
function cellsAtOnce({ model }: Host): number {
  return model?.processor.backend === 'webgpu' ? 2 : 1;
}

/** A cell that fails is reported, and the run goes on without it. Only cancelling rejects. */
export async function runNotebook(start: Notebook, host: Host, options: RunnerOptions = {}): Promise<Notebook> {
  const failed = new Set<string>();
  const ids = options.cells ?? start.cells.map(({ id }) => id);
  let notebook = nameServices(start, runOrder(start, ids), serviceNames(host));
  const stepOf = (cell: Cell): Step<RunEvent> => ({
    id: cell.id,
    needs: dependenciesOf(cell),
    alone:
      readsEveryCell(cell) ||
      EXPERIMENTS.get(cell.kind)?.alone === true ||
      servicesOf(notebook, cell).some((service) => host[service]),
    async run(onEvent, signal) {
      onEvent({ type: 'start', cell: cell.id });
      try {
        const result = await runCell(notebook, cell, host, { ...options, signal, onEvent }, failed);
        notebook = updateCell(notebook, cell.id, { result });
        onEvent({ type: 'result', cell: cell.id, result });
      } catch (error) {
        signal.throwIfAborted();
        failed.add(cell.id);
        const missing = error instanceof MissingFile ? error.file : undefined;
        const badInput = error instanceof InputError;
        onEvent({ type: 'failed', cell: cell.id, message: messageOf(error), badInput, missing });
      }
    },
  });
  await runSteps(planRun(notebook, ids).map(stepOf), {
    ...options,
    atOnce: cellsAtOnce(host),
    isPassing: ({ type }) => type === 'progress',
  });
  return notebook;
}
