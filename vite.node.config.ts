/** Bundles the command line and the package's exports for Node. Only `dependencies` stay outside the bundle. */
import { defineConfig } from 'vite';
import manifest from './package.json' with { type: 'json' };
import { buildConstants } from './scripts/build-constants.ts';

export default defineConfig({
  publicDir: false,
  define: buildConstants(),
  ssr: { noExternal: true, external: [...Object.keys(manifest.dependencies), 'sharp'] },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    reportCompressedSize: false,
    rollupOptions: { input: { cli: 'src/cli/main.ts', index: 'src/index.ts' } },
  },
});
