import { type ReactNode, useState } from 'react';
import { Button } from './controls.tsx';
import { formatNumber } from './format.ts';

/** The keys are the column headings. */
export type Row = Record<string, string | number | boolean | null | undefined>;

const FIRST_ROWS = 60;

export function columnsOf(rows: readonly Row[]): string[] {
  return [...new Set(rows.flatMap(Object.keys))];
}

function show(value: Row[string]): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'string' ? value : formatNumber(value);
}

/** Lets a wide table scroll sideways on a phone, by touch or by keyboard. */
export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus.
    <section className="scroller" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function DataTable({ label, rows }: { label: string; rows: readonly Row[] }): ReactNode {
  const [shown, setShown] = useState(FIRST_ROWS);
  const columns = columnsOf(rows).map((name) => ({
    name,
    className: rows.some((row) => typeof row[name] === 'number') ? 'numeric' : undefined,
  }));
  return (
    <Scroller label={label}>
      <table>
        <thead>
          <tr>
            {columns.map(({ name, className }) => (
              <th key={name} scope="col" className={className}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: rows have no identity but their place.
            <tr key={index}>
              {columns.map(({ name, className }) => (
                <td key={name} className={className}>
                  {show(row[name])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <Button variant="quiet" onClick={() => setShown(shown * 5)}>
          Show more of the {formatNumber(rows.length)} rows
        </Button>
      )}
    </Scroller>
  );
}
