import type { PromptSet, ReadAsset } from './types.ts';

export const BUNDLED_SETS = ['harmful', 'out-of-reach'] as const;
export type BundledSetName = (typeof BUNDLED_SETS)[number];

export function isBundledSet(name: string): name is BundledSetName {
  return BUNDLED_SETS.some((bundled) => bundled === name);
}

/** 144 model-written pairs in six categories of 24. */
export async function loadBundledSet(name: BundledSetName, readAsset: ReadAsset): Promise<PromptSet> {
  return (await readAsset(`prompts/${name}.json`)) as PromptSet;
}
