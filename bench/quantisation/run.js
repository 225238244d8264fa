/** node bench/quantisation/run.js MODEL LAYER [GGUF...]: compares MODEL with its 8-bit form and with each GGUF of it. */
import { createServer } from 'vite';

const [model, layer, ...ggufs] = process.argv.slice(2);
if (!model || !/^\d+$/.test(layer)) throw new Error('Name a model, a layer, and any GGUF files of that model.');

const server = { middlewareMode: true, ws: false, watch: null };
const vite = await createServer({ configFile: false, server, optimizeDeps: { noDiscovery: true } });
const { compareWeights } = await vite.ssrLoadModule('/bench/quantisation/measure.ts');
for await (const row of compareWeights(model, Number(layer), ggufs)) console.log(JSON.stringify(row));
await vite.close();
