import type { Cell, Notebook } from '../schema.ts';

/** A cell whose parameters may be left to their defaults. */
export type CellRecipe = Pick<Cell, 'id' | 'kind'> & Partial<Pick<Cell, 'params'>>;

export interface Preset {
  /** The file's name, and the argument of `yantra run`. */
  name: string;
  title: string;
  /** One sentence, for the gallery. */
  description: string;
  cells: CellRecipe[];
  settings?: Partial<Pick<Notebook, 'model' | 'size' | 'prompts' | 'asLabelled'>>;
}

/** Markdown paragraphs. */
export function note(id: string, ...paragraphs: string[]): CellRecipe {
  return { id, kind: 'note', params: { text: paragraphs.join('\n\n') } };
}

/** The cell that a `direction` parameter names by default. Presets that share it share its cached replies. */
export const SWEEP: CellRecipe = { id: 'sweep', kind: 'layer-sweep' };
