import { nodeProcessor } from '../src/compute/node.ts';
import { conformance } from './conformance.ts';

conformance('webgpu, at the default limits', () => nodeProcessor('webgpu'), { baseline: true });
