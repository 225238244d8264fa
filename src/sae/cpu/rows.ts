const PAGE_BYTES = 65_536;
const VECTOR_BYTES = 16;

/** The functions of rows.wat. A row is a byte address, and `size` its length in bytes. */
export interface RowKernels {
  add(sum: number, row: number, factor: number, size: number): void;
  dot(a: number, b: number, size: number): number;
  adam(
    weights: number,
    momentum: number,
    variance: number,
    gradient: number,
    rate: number,
    epsilon: number,
    size: number,
  ): void;
}

export interface RowMemory<Name extends string> {
  kernels: RowKernels;
  /** Zeroed arrays that the kernels can reach at their `byteOffset`. Each is followed by padding to a whole vector. */
  arrays: Record<Name, Float32Array>;
}

export function paddedBytes(length: number): number {
  return Math.ceil((4 * length) / VECTOR_BYTES) * VECTOR_BYTES;
}

export async function openRowMemory<Name extends string>(lengths: Record<Name, number>): Promise<RowMemory<Name>> {
  const entries = Object.entries<number>(lengths);
  const bytes = entries.reduce((sum, [, length]) => sum + paddedBytes(length), 0);
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE_BYTES) });
  const { instance } = await WebAssembly.instantiate(Uint8Array.from(__ROWS_WASM__), { host: { memory } });

  const arrays = {} as Record<Name, Float32Array>;
  let offset = 0;
  for (const [name, length] of entries) {
    arrays[name as Name] = new Float32Array(memory.buffer, offset, length);
    offset += paddedBytes(length);
  }
  return { kernels: instance.exports as unknown as RowKernels, arrays };
}
