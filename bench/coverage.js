/** Prints how often each interval covers a planted truth: node bench/coverage.js [RUNS] [SIZE...] */
import { loadConfigFromFile, runnerImport } from 'vite';

const { config } = await loadConfigFromFile({ command: 'build', mode: 'production' }, 'vite.node.config.ts');
const { module } = await runnerImport('./bench/coverage.ts', { configFile: false, define: config.define });
const runs = Number(process.argv[2] ?? 1000);
for (const size of process.argv.length > 3 ? process.argv.slice(3) : ['quick', 'paper', 'powered'])
  for (const shape of Object.keys(module.SHAPES)) {
    const print = (interval, figures) => console.log(JSON.stringify({ interval, size, shape, ...figures }));
    for (const interval of Object.keys(module.INTERVALS))
      print(interval, module.coverage({ interval, size, shape, runs }));
    print('next draw', module.nextDrawCoverage({ size, shape, runs }));
  }
