import { promptSourceOf } from '../../notebook/prompt-sets.ts';
import type { Notebook } from '../../notebook/schema.ts';

/** What the set behind a name calls itself. */
export function promptSetLabel(notebook: Notebook, name: string): string {
  const source = promptSourceOf(notebook, name) ?? `${name} (missing)`;
  if (typeof source === 'string') return source;
  return 'file' in source ? source.file.name : source.name;
}
