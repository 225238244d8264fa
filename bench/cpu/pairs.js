/**
 * Times the CPU sweep in five pairs of runs, Yantra's and PyTorch's in turn, each as a whole process. After a build:
 * node bench/cpu/pairs.js [PYTHON]
 */
import { execFileSync } from 'node:child_process';
import { median, range } from 'd3';

const PAIRS = 5;
const [python = 'python3'] = process.argv.slice(2);

function timed(program, ...args) {
  const start = performance.now();
  const printed = execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  return { ...JSON.parse(printed), processSeconds: (performance.now() - start) / 1000 };
}

const pairs = range(PAIRS).map(() => [
  timed(process.execPath, 'bin/yantra.js', 'benchmark', 'cpu-sweep'),
  timed(python, 'bench/cpu/baseline.py'),
]);
for (const span of ['processSeconds', 'secondsWithLoading', 'seconds']) {
  const [yantra, pytorch] = [0, 1].map((side) => median(pairs, (pair) => pair[side][span]));
  const ratios = pairs.map(([ours, theirs]) => ours[span] / theirs[span]);
  const figures = { span, yantra, pytorch, medianRatio: median(ratios), ratios };
  console.log(JSON.stringify(figures, (_, value) => (typeof value === 'number' ? +value.toFixed(2) : value)));
}
