/** What each cell depends on. Staleness is a comparison of hashes, never a stored flag. */
import { EXPERIMENTS } from '../experiments/registry.ts';
import { InputError } from '../model/errors.ts';
import { hashValue } from '../model/hash.ts';
import { promptSourceOf } from './prompt-sets.ts';
import type { Cell, Notebook } from './schema.ts';

/** The ids of the cells that these parameters name. */
export function dependenciesOf(params: unknown): string[] {
  if (params === null || typeof params !== 'object') return [];
  if ('cell' in params && typeof params.cell === 'string') return [params.cell];
  return [...new Set(Object.values(params).flatMap(dependenciesOf))];
}

/** These cells and all that they need, each after its needs. A cell that is named but absent is left out. */
export function runOrder(notebook: Notebook, ids: readonly string[]): Cell[] {
  const byId = new Map(notebook.cells.map((cell) => [cell.id, cell]));
  const order = new Set<Cell>();
  const visit = (id: string, path: string[]): void => {
    const cell = byId.get(id);
    if (!cell || order.has(cell)) return;
    if (path.includes(id))
      throw new InputError(`These cells depend on each other in a circle: ${[...path, id].join(' → ')}.`);
    for (const need of dependenciesOf(cell.params)) visit(need, [...path, id]);
    order.add(cell);
  };
  for (const id of ids) visit(id, []);
  return [...order].filter(({ kind }) => kind !== 'note');
}

function readsNotebook(cell: Cell): boolean {
  return EXPERIMENTS.get(cell.kind)?.readsNotebook === true;
}

/** For each experiment, by id: the hash of everything that its result depends on. */
export function inputHashes(notebook: Notebook): Map<string, string> {
  const { model, seed, size, system, scorer, asLabelled, relabels } = notebook;
  const settings = hashValue([
    model.identity ?? model,
    model.quantise,
    seed,
    size,
    system,
    scorer,
    asLabelled,
    relabels,
  ]);
  const experiments = runOrder(
    notebook,
    notebook.cells.map(({ id }) => id),
  );
  const others = experiments.filter((cell) => !readsNotebook(cell));
  const setHashes = new Map(
    ['main', ...Object.keys(notebook.prompts)].map((name) => [name, hashValue(promptSourceOf(notebook, name))]),
  );

  const hashes = new Map<string, string>();
  for (const cell of experiments) {
    const sets = Object.values(cell.params)
      .flat()
      .map((value) => setHashes.get(value as string));
    const needs = dependenciesOf(cell.params).map((id) => hashes.get(id));
    const seen = readsNotebook(cell)
      ? others.map(({ id, params, result }) => [id, params, result?.provenance.inputs])
      : [];
    const shared = EXPERIMENTS.get(cell.kind)?.ignoresSettings ? null : settings;
    hashes.set(cell.id, hashValue([shared, cell.kind, cell.params, sets.filter(Boolean).sort(), needs, seen]));
  }
  return hashes;
}

export type CellState = 'empty' | 'fresh' | 'stale';

export function cellStates(notebook: Notebook): Map<string, CellState> {
  const hashes = inputHashes(notebook);
  const stateOf = ({ id, result }: Cell): CellState => {
    if (!result) return 'empty';
    return result.provenance.inputs === hashes.get(id) ? 'fresh' : 'stale';
  };
  return new Map(notebook.cells.filter(({ id }) => hashes.has(id)).map((cell) => [cell.id, stateOf(cell)]));
}

/** What running these cells will run: they themselves, and whatever they need that is not fresh. A ledger goes last. */
export function planRun(notebook: Notebook, ids: readonly string[]): Cell[] {
  const states = cellStates(notebook);
  return runOrder(notebook, ids)
    .filter(({ id }) => ids.includes(id) || states.get(id) !== 'fresh')
    .sort((a, b) => Number(readsNotebook(a)) - Number(readsNotebook(b)));
}

export function needsModel(cells: readonly Cell[], has: { remote: boolean }): boolean {
  return cells.some(({ kind, params }) => EXPERIMENTS.get(kind)?.needsModel?.(params, has) ?? kind !== 'note');
}
