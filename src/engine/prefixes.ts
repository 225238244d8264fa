/** Chooses the prefixes to compute once. A row has at most one, so a long prefix of few rows vies with a short one of many. */
import { groups, sum } from 'd3';
import { idAt } from './program.ts';
import type { Row } from './rows.ts';

/** Rows with the same tokens and the same edits on their first `shared` positions. */
export interface Family {
  shared: number;
  rows: Row[];
}

interface Path {
  row: Row;
  /** The positions after these are read or chosen from, so they are the row's own. */
  shareable: number;
}

const END = -1;
const TOKEN_RANGE = 2 ** 24;

/** A position's token and edits, as one number. */
function symbol({ row, shareable }: Path, position: number): number {
  return position < shareable ? idAt(row.edits, position) * TOKEN_RANGE + row.tokens[position] : END;
}

function allAgree(paths: readonly Path[], position: number): boolean {
  const first = symbol(paths[0], position);
  return first !== END && paths.every((path) => symbol(path, position) === first);
}

function alone({ row }: Path): Family {
  return { shared: 0, rows: [row] };
}

/** Walks the trie of these paths, which agree before `start`, and joins families wherever that saves tokens. */
function share(paths: readonly Path[], start: number): Family[] {
  if (paths.length === 1) return paths.map(alone);
  let shared = start;
  while (allAgree(paths, shared)) shared++;
  const families = groups(paths, (path) => symbol(path, shared)).flatMap(([next, branch]) =>
    next === END ? branch.map(alone) : share(branch, shared + 1),
  );
  const gain = (family: Family): number => family.rows.length * shared - (family.rows.length - 1) * family.shared;
  const joining = families.filter((family) => gain(family) > 0);
  if (sum(joining, gain) <= shared) return families;
  return [
    { shared, rows: joining.flatMap((family) => family.rows) },
    ...families.filter((family) => gain(family) <= 0),
  ];
}

export function sharePrefixes(rows: readonly Row[]): Family[] {
  const paths = rows.map((row) => ({
    row,
    shareable: row.tokens.length - row.taps.reduce((most, tap) => Math.max(most, tap.count), 1),
  }));
  return share(paths, 0);
}
