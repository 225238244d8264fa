/** Imports point one way. A layer may reach any below it, or a peer if that makes no cycle. */
const LAYERS = [
  ['ui', 'cli'],
  ['notebook'],
  ['experiments'],
  ['engine', 'sae', 'scoring', 'prompts', 'remote'],
  ['compute', 'model', 'stats'],
];

const within = (folders) => `^src/(${folders.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...LAYERS.slice(1).map((layer, above) =>
      forbid(
        'no-upward-import',
        { path: within(layer) },
        { path: [within(LAYERS.slice(0, above + 1).flat()), '^workers/'] },
      ),
    ),
    forbid('no-cycle', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid(
      'only-ui-knows-react',
      { pathNot: '^src/ui/' },
      { path: 'node_modules/(@types/)?(react|react-dom|zustand)/' },
    ),
    forbid(
      'experiments-know-no-back-end',
      { path: '^src/experiments/' },
      { path: '^src/(engine/(gpu|cpu)|compute/(gpu|onnx))/' },
    ),
    forbid('page-needs-no-node', { path: '^(src/ui|workers)/' }, { path: '^src/cli/|/node(/|\\.ts$)' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
