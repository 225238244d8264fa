/** The one way in for a notebook from outside. Nothing is repaired: what is wrong is named, and refused. */
import { z } from 'zod';
import { EXPERIMENTS } from '../experiments/registry.ts';
import { InputError } from '../model/errors.ts';
import { runOrder } from './dependencies.ts';
import {
  type Cell,
  FORMAT_VERSION,
  MAX_CELLS,
  MAX_NOTEBOOK_BYTES,
  measured,
  type Notebook,
  notebookSchema,
  noteParams,
} from './schema.ts';

function parse<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(`${what} is not valid${path.length > 0 ? ` at ${path.join('.')}` : ''}: ${message}.`);
}

/** A cell's parameters, checked and with their defaults written out. */
export function parseParams(kind: string, params: unknown, id: string = kind): Cell['params'] {
  const schema = kind === 'note' ? noteParams : EXPERIMENTS.get(kind)?.params;
  if (!schema) throw new InputError(`Cell “${id}” is of an unknown kind, “${kind}”. It may come from a newer Yantra.`);
  return parse<Cell['params']>(schema, params, `A parameter of cell “${id}”`);
}

function restoreCell({ result, ...cell }: Cell): Cell {
  const restored = { ...cell, params: parseParams(cell.kind, cell.params, cell.id) };
  const experiment = EXPERIMENTS.get(cell.kind);
  if (!result || !experiment) return restored;
  const findings = measured(result);
  if (!findings) return { ...restored, result };
  return {
    ...restored,
    result: { ...findings, data: parse(experiment.data, findings.data, `The result of cell “${cell.id}”`) },
  };
}

export function checkVersion(version: number, what: string): void {
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `This ${what} comes from a newer Yantra (format ${version}; this one reads up to ${FORMAT_VERSION}). Update the lab to open it.`,
    );
  }
}

export interface RestoreOptions {
  /** Drops results unread, for a run that will make its own. */
  recipeOnly?: boolean;
}

const envelope = z.looseObject({ version: z.number(), cells: z.array(z.unknown()) });

export function restoreNotebook(value: unknown, { recipeOnly }: RestoreOptions = {}): Notebook {
  checkVersion(parse(envelope.pick({ version: true }), value, 'This notebook').version, 'notebook');
  const outline = parse(envelope, value, 'This notebook');
  if (outline.cells.length > MAX_CELLS)
    throw new InputError(`This notebook has ${outline.cells.length} cells; the limit is ${MAX_CELLS}.`);
  const cells = recipeOnly ? outline.cells.map((cell) => ({ ...(cell as object), result: undefined })) : outline.cells;

  const notebook = parse(notebookSchema, { ...outline, cells }, 'This notebook');
  const ids = notebook.cells.map(({ id }) => id);
  const repeated = ids.find((id, i) => ids.indexOf(id) !== i);
  if (repeated !== undefined) throw new InputError(`Two cells are both called “${repeated}”.`);
  const restored = { ...notebook, cells: notebook.cells.map(restoreCell) };
  runOrder(restored, ids);
  return restored;
}

export function checkSize(bytes: number, what: string): void {
  if (bytes > MAX_NOTEBOOK_BYTES)
    throw new InputError(`This ${what} holds more than the limit of ${MAX_NOTEBOOK_BYTES / 1e6} MB.`);
}

export function readNotebook(bytes: Uint8Array, options?: RestoreOptions): Notebook {
  checkSize(bytes.length, 'notebook');
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new InputError('This is not a notebook: its JSON is corrupt or cut off.');
  }
  return restoreNotebook(value, options);
}

/** The text of a notebook file: one line for each cell, so that files stay small and compare well. */
export function writeNotebook({ cells, ...settings }: Notebook): string {
  const lines = cells.map((cell) => JSON.stringify(cell));
  return `${JSON.stringify(settings).slice(0, -1)},"cells":[\n${lines.join(',\n')}\n]}\n`;
}
