import Papa from 'papaparse';

/** Text that a spreadsheet would run as a formula. Papa's own pattern misses text of several lines. */
const FORMULA = /^(\s*[=+\-@]|[\t\r])/;

/** The keys are the column headings. Text that looks like a formula gains a leading apostrophe; numbers stay numbers. */
export function toCsv(rows: readonly Record<string, unknown>[]): string {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  return `${Papa.unparse([...rows], { columns, escapeFormulae: FORMULA, newline: '\n' })}\n`;
}
