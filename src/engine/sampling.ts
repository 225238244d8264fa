/** Gumbel noise from a counter, so that a sampled reply depends on neither its batch nor its back end. */

/** The PCG hash (Jarzynski and Olano, 2020). */
function pcg(value: number): number {
  const state = (Math.imul(value, 747796405) + 2891336453) >>> 0;
  const word = Math.imul((state >>> ((state >>> 28) + 4)) ^ state, 277803737);
  return ((word >>> 22) ^ word) >>> 0;
}

export function gumbel(seed: number, position: number, token: number): number {
  // 23 bits and a half: exact in f32, and never 0 or 1.
  const uniform = ((pcg(pcg(pcg(seed) + position) + token) >>> 9) + 0.5) / 2 ** 23;
  return -Math.log(-Math.log(uniform));
}
