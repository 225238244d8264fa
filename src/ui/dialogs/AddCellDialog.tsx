import type { ReactNode } from 'react';
import { EXPERIMENTS } from '../../experiments/registry.ts';
import { Dialog } from '../kit/index.ts';
import { insertCell } from '../state/document.ts';

const NOTE = { kind: 'note', title: 'Note', question: 'Your own words, in Markdown.', tier: null };

const GROUPS = [
  { tier: null, heading: 'Notes and tools' },
  { tier: 'mechanism', heading: 'Mechanism: measured, and tested by intervention' },
  { tier: 'analogy', heading: 'Analogy: a likeness of function' },
  { tier: 'metaphor', heading: 'Metaphor: a borrowed name with a testable core' },
];

export function AddCellDialog({ index, onClose }: { index: number; onClose(): void }): ReactNode {
  const kinds = [NOTE, ...[...EXPERIMENTS.values()].sort((a, b) => a.title.localeCompare(b.title))];
  function add(kind: string): void {
    onClose();
    insertCell(kind, {}, index);
  }
  return (
    <Dialog title="Add a cell" wide onClose={onClose}>
      {GROUPS.map(({ tier, heading }) => (
        <section key={heading} className="stack">
          <h3 className="eyebrow">{heading}</h3>
          <div className="tiles">
            {kinds
              .filter((kind) => kind.tier === tier)
              .map(({ kind, title, question }) => (
                <button key={kind} type="button" className="tile" onClick={() => add(kind)}>
                  <b>{title}</b> <span>{question}</span>
                </button>
              ))}
          </div>
        </section>
      ))}
    </Dialog>
  );
}
