import { range } from 'd3';
import { submit } from '../../compute/gpu/commands.ts';
import type { Device } from '../../compute/gpu/device.ts';
import { matmul, outputStride } from '../../compute/gpu/matmul.ts';
import { floatMatrix } from '../../compute/gpu/matrix.ts';
import { paddedWidth, resizeRows, rowOf } from '../state.ts';
import type { Projector, Sae } from '../types.ts';

/** The projector takes over the device, and closes it. */
export function openGpuProjector(device: Device, { encoder, features, width }: Sae): Projector {
  const padded = paddedWidth(width);
  const weights = floatMatrix(device.upload(resizeRows(encoder, width, padded)), features, padded);
  const stride = outputStride(weights);
  return {
    async project(centred) {
      const rows = centred.length / width;
      const input = device.upload(resizeRows(centred, width, padded));
      const output = device.buffer(4 * rows * stride);
      await submit(device, matmul(device, { input, rows, weights, output }));
      const products = new Float32Array(await device.read(output));
      device.free(input, output);
      return range(rows).map((row) => rowOf(products, row, stride).subarray(0, features));
    },
    close: async () => device.close(),
  };
}
