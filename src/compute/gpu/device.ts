/** A WebGPU device that counts its memory and reports every error: WebGPU itself skips bad work in silence. */
import { InputError, messageOf } from '../../base/errors.ts';
import type { Arithmetic } from '../processor.ts';
import { type MatrixShape, matrixShape, NEEDS } from './arithmetic.ts';
import { Bindings, PARAMS_BYTES } from './bindings.ts';
import { nudged } from './firefox.ts';
import { type Kernel, kernelCode } from './kernel.ts';
import { type Tuning, untuned } from './tiling.ts';
import { unrolled } from './unroll.ts';

export class DeviceLost extends Error {
  override name = 'DeviceLost';
}

export class OutOfMemory extends Error {
  override name = 'OutOfMemory';
}

export interface DeviceOptions {
  /** Asks for no limit beyond WebGPU's defaults, and no feature but its arithmetic's. */
  baseline?: boolean;
  /** Lowers the size of the largest buffer, in bytes. */
  maxBufferBytes?: number;
  /** Chooses the kernels meant for a software adapter, or for hardware, whatever the adapter is. */
  software?: boolean;
  /** The longest marked loop to write out. By default all are, but a software adapter only compiles those more slowly. */
  mostUnrolled?: number;
  /** The adapter must offer it. */
  arithmetic?: Arithmetic;
  /** How long one submit should take. */
  submitSeconds?: number;
}

/** Windows resets a GPU that spends about 2 s in one submit. */
export const SUBMIT_SECONDS = 0.1;

const WANTED_FEATURES: GPUFeatureName[] = ['timestamp-query'];
const WANTED_LIMITS = ['maxBufferSize', 'maxStorageBufferBindingSize', 'maxComputeWorkgroupStorageSize'] as const;
/** Innermost last. A failed allocation makes later commands invalid too, so it is looked at first. */
const ERROR_SCOPES: GPUErrorFilter[] = ['validation', 'internal', 'out-of-memory'];

export function isSoftware({ info }: GPUAdapter): boolean {
  return info.isFallbackAdapter || info.architecture === 'swiftshader';
}

export class Device {
  /** The most bytes that one buffer may hold and a kernel may bind. */
  readonly maxBufferBytes: number;
  readonly software: boolean;
  readonly arithmetic: Arithmetic;
  readonly matrices?: MatrixShape;
  readonly submitSeconds: number;
  readonly bindings: Bindings;
  /** The tiles that its products use. See tune.ts. */
  tuning: Tuning;
  /** Bytes held now, and the most ever held. */
  readonly memory = { held: 0, peak: 0 };
  /** FLOP a second. A cautious guess until its user has measured it; submits are sized from it. */
  speed: number;
  /** While it is set, each dispatch gets a pass of its own, described by `timed`. See profiler.ts. */
  profiler?: { timed(label: string): GPUComputePassDescriptor };

  private readonly buffers = new Set<GPUBuffer>();
  private readonly pipelines = new Map<string, Promise<GPUComputePipeline>>();
  private readonly mostUnrolled: number;
  private loss?: DeviceLost;

  static async open(gpu: GPU, options: DeviceOptions = {}): Promise<Device> {
    const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
    if (!adapter) throw new InputError('WebGPU found no adapter on this machine: use the cpu back end.');
    const { features } = NEEDS[options.arithmetic ?? 'f32'];
    const wanted = {
      requiredFeatures: [...features, ...WANTED_FEATURES.filter((feature) => adapter.features.has(feature))],
      requiredLimits: Object.fromEntries(WANTED_LIMITS.map((limit) => [limit, adapter.limits[limit]])),
    };
    const raw = await adapter.requestDevice(options.baseline ? { requiredFeatures: features } : wanted);
    return new Device(gpu, adapter, raw, options);
  }

  private constructor(
    /** Dawn frees its instance, under any live device, once nothing refers to this. */
    readonly gpu: GPU,
    readonly adapter: GPUAdapter,
    readonly raw: GPUDevice,
    options: DeviceOptions,
  ) {
    const { maxBufferSize, maxStorageBufferBindingSize } = raw.limits;
    this.maxBufferBytes = Math.min(maxBufferSize, maxStorageBufferBindingSize, options.maxBufferBytes ?? 2 ** 30);
    this.software = options.software ?? isSoftware(adapter);
    this.mostUnrolled = options.mostUnrolled ?? (isSoftware(adapter) ? 1 : Number.POSITIVE_INFINITY);
    this.arithmetic = options.arithmetic ?? 'f32';
    this.matrices = this.arithmetic === 'matrices' ? matrixShape(adapter) : undefined;
    this.submitSeconds = options.submitSeconds ?? SUBMIT_SECONDS;
    this.tuning = untuned(this.arithmetic, raw.limits.maxComputeWorkgroupStorageSize, this.matrices);
    this.speed = isSoftware(adapter) ? 2e9 : 2e11;
    void raw.lost.then(({ message }) => {
      this.loss = new DeviceLost(`The GPU was lost: ${message}`);
    });
    for (const scope of ERROR_SCOPES) raw.pushErrorScope(scope);
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.bindings = new Bindings(raw, this.counted(raw.createBuffer({ size: PARAMS_BYTES, usage })));
  }

  /** A buffer of zeros, for kernels to read and write unless another usage is given. */
  buffer(bytes: number, usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC): GPUBuffer {
    const size = Math.max(32, Math.ceil(bytes / 16) * 16);
    if (size > this.maxBufferBytes)
      throw new OutOfMemory(`A buffer of ${size} bytes is over this GPU's limit of ${this.maxBufferBytes}.`);
    return this.counted(this.raw.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST }));
  }

  upload(data: ArrayBufferView): GPUBuffer {
    const buffer = this.buffer(data.byteLength);
    this.write(buffer, data);
    return buffer;
  }

  /** Takes effect after the commands already submitted. Offset and length are multiples of 4 bytes. */
  write(buffer: GPUBuffer, data: ArrayBufferView, offset = 0): void {
    if (data.byteLength > 0) this.raw.queue.writeBuffer(buffer, offset, data.buffer, data.byteOffset, data.byteLength);
  }

  /** Waits for the commands submitted, and throws if any of them failed. */
  async read(buffer: GPUBuffer, bytes = buffer.size): Promise<ArrayBuffer> {
    const staging = this.buffer(bytes, GPUBufferUsage.MAP_READ);
    try {
      const encoder = this.raw.createCommandEncoder();
      encoder.copyBufferToBuffer(buffer, 0, staging, 0, bytes);
      this.raw.queue.submit([encoder.finish()]);
      await this.checked(nudged(this.raw.queue, staging.mapAsync(GPUMapMode.READ)));
      return staging.getMappedRange().slice(0, bytes);
    } finally {
      this.free(staging);
    }
  }

  /** Waits for the commands submitted, and throws if any of them failed. */
  async finish(): Promise<void> {
    await this.checked(nudged(this.raw.queue, this.raw.queue.onSubmittedWorkDone()));
  }

  /** Commands already submitted may still use these. */
  free(...buffers: GPUBuffer[]): void {
    for (const buffer of buffers) {
      if (this.buffers.delete(buffer)) this.memory.held -= buffer.size;
      buffer.destroy();
    }
  }

  /** Compiled once, and beside other kernels. */
  pipeline(kernel: Kernel): Promise<GPUComputePipeline> {
    let pipeline = this.pipelines.get(kernel.key);
    if (!pipeline) {
      pipeline = this.compile(kernel);
      this.pipelines.set(kernel.key, pipeline);
      pipeline.catch(() => this.pipelines.delete(kernel.key));
    }
    return pipeline;
  }

  /** Starts to compile them. If one fails, it fails again where it is used. */
  precompile(kernels: readonly Kernel[]): void {
    for (const kernel of kernels) void this.pipeline(kernel);
  }

  close(): void {
    this.free(...this.buffers);
    this.pipelines.clear();
    this.raw.destroy();
  }

  private counted(buffer: GPUBuffer): GPUBuffer {
    this.buffers.add(buffer);
    this.memory.held += buffer.size;
    this.memory.peak = Math.max(this.memory.peak, this.memory.held);
    return buffer;
  }

  /** It has a scope of its own, so that it never takes the errors of other work. */
  private async compile(kernel: Kernel): Promise<GPUComputePipeline> {
    const code = unrolled(kernelCode(kernel, NEEDS[this.arithmetic].directives), this.mostUnrolled);
    this.raw.pushErrorScope('validation');
    const module = this.raw.createShaderModule({ label: kernel.name, code });
    const invalid = this.raw.popErrorScope().catch(() => null);
    try {
      return await this.raw.createComputePipelineAsync({ layout: 'auto', compute: { module } });
    } catch (error) {
      throw this.loss ?? new Error(`The GPU refused a kernel: ${(await invalid)?.message ?? messageOf(error)}`);
    }
  }

  /** Gives the result of `work`, or throws the root cause of whatever has gone wrong since the last check. */
  private async checked<T>(work: Promise<T>): Promise<T> {
    const scopes = ERROR_SCOPES.map(() => this.raw.popErrorScope().catch(() => null));
    for (const scope of ERROR_SCOPES) this.raw.pushErrorScope(scope);
    const [outcome] = await Promise.allSettled([work]);
    const [memory, internal, validation] = await Promise.all(scopes);
    if (this.loss) throw this.loss;
    if (memory) throw new OutOfMemory(`The GPU is out of memory: ${memory.message}`);
    const error = internal ?? validation;
    if (error) throw new Error(`The GPU refused a command: ${error.message}`);
    if (outcome.status === 'fulfilled') return outcome.value;
    // A mapping can be aborted before the loss of its device is announced.
    throw outcome.reason?.name === 'AbortError' ? new DeviceLost('The GPU was lost.') : outcome.reason;
  }
}
