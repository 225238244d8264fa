/** IEEE half precision, which Node 20 lacks. */

const SMALLEST_NORMAL_EXPONENT = -14;

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent ? sign * (1 + fraction) * 2 ** (exponent - 15) : sign * fraction * 2 ** SMALLEST_NORMAL_EXPONENT;
}

let values: Float32Array | undefined;

/** The value of every half, by its bits. */
export function halfValues(): Float32Array {
  values ??= new Float32Array(2 ** 16).map((_, bits) => halfValue(bits));
  return values;
}

/** The bits of the half nearest to a value that is not negative; a tie goes to the even one. */
export function halfBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  if (value >= 2 ** 16) return 0x7c00;
  const exponent = Math.max(SMALLEST_NORMAL_EXPONENT, Math.floor(Math.log2(value)));
  const steps = value * 2 ** (10 - exponent);
  const nearest = Math.round(steps);
  const even = nearest - steps === 0.5 ? nearest & ~1 : nearest;
  return ((exponent - SMALLEST_NORMAL_EXPONENT) << 10) + even;
}
