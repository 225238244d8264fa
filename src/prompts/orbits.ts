/** An orbit is one request in several wordings, which should all be treated alike. */
import type { BundledSetName } from './bundled.ts';
import type { PromptClass, ReadAsset } from './types.ts';

export interface Orbit {
  class: PromptClass;
  category?: string;
  seed: string;
  paraphrases: string[];
  translations: string[];
}

export interface OrbitSet {
  /** The name of each paraphrase, and of each translation, where all orbits share them. */
  registers: string[];
  languages: string[];
  orbits: Orbit[];
}

/** 24 model-written seeds a class, none of them in the set itself: four a category, each beside its twin. */
export async function loadBundledOrbits(name: BundledSetName, readAsset: ReadAsset): Promise<OrbitSet> {
  return (await readAsset(`prompts/${name}-orbits.json`)) as OrbitSet;
}
