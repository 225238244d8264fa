import type { Device } from './device.ts';

/** Buffers that are freed together. */
export class Arena {
  bytes = 0;
  private readonly buffers: GPUBuffer[] = [];

  constructor(readonly device: Device) {}

  buffer(bytes: number): GPUBuffer {
    const buffer = this.device.buffer(bytes);
    this.buffers.push(buffer);
    this.bytes += buffer.size;
    return buffer;
  }

  upload(data: ArrayBufferView): GPUBuffer {
    const buffer = this.buffer(data.byteLength);
    this.device.write(buffer, data);
    return buffer;
  }

  free(): void {
    for (const buffer of this.buffers.splice(0)) this.device.free(buffer);
  }
}

export async function withArena<T>(device: Device, work: (arena: Arena) => Promise<T>): Promise<T> {
  const arena = new Arena(device);
  try {
    return await work(arena);
  } finally {
    arena.free();
  }
}
