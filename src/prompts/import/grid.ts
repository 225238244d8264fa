/** Whatever the format, a file is read as named columns of text. */
export interface Table {
  columns: string[];
  /** As wide as `columns`; trimmed. A nested JSON value is kept as JSON. */
  rows: string[][];
  /** Where each row stands in the file, from 1, for messages. */
  rowNumbers: number[];
  /** Records that are there but hold only empty text, such as `""` alone on a line. They are not in `rows`. */
  blankRecords: number[];
  format: 'delimited' | 'json' | 'jsonl' | 'text';
}

/** Letter case, spaces and punctuation do not matter in a column's name. */
export function columnKey(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** The column that bears the first of these names. */
export function findColumn(table: Pick<Table, 'columns'>, names: readonly string[]): number | undefined {
  const keys = table.columns.map(columnKey);
  return names.map((name) => keys.indexOf(columnKey(name))).find((index) => index >= 0);
}
