import { defineConfig } from 'vite';
import { buildConstants } from '../../scripts/build-constants.ts';

export default defineConfig({ define: buildConstants(), build: { outDir: '../../.cache/bench', emptyOutDir: true } });
