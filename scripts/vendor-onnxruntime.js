/**
 * Copies ONNX Runtime's CPU build into dist/, where the bundle finds it before any other.
 * As a dependency it would download CUDA on every Linux install, and fail behind a firewall: the settings that
 * stop that do not travel with a package. Delete this when onnxruntime-node has no install script.
 */
import { cpSync } from 'node:fs';

const PARTS = { 'onnxruntime-node': ['package.json', 'dist', 'bin'], 'onnxruntime-common': ['package.json', 'dist'] };

for (const [name, parts] of Object.entries(PARTS)) {
  for (const part of parts)
    cpSync(`node_modules/${name}/${part}`, `dist/node_modules/${name}/${part}`, { recursive: true });
}
