import { randomLcg, randomNormal, shuffler } from 'd3';

export interface Rng {
  /** Uniform on [0, 1). */
  uniform(): number;
  /** Uniform on 0 up to n - 1. */
  integer(n: number): number;
  normal(): number;
  /** A shuffled copy. */
  shuffled<T>(items: readonly T[]): T[];
}

/** FNV-1a, then MurmurHash3's finaliser, so that neighbouring seeds start far apart. */
function mix(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A seeded generator. Each purpose names its own stream, so that adding a draw in one place moves no other. */
export function createRng(seed: number, ...purpose: (string | number)[]): Rng {
  const uniform = randomLcg(mix([seed, ...purpose].join('/')) / 2 ** 32);
  const shuffle = shuffler(uniform);
  return {
    uniform,
    integer: (n) => Math.floor(uniform() * n),
    normal: randomNormal.source(uniform)(),
    shuffled: (items) => shuffle([...items]),
  };
}
