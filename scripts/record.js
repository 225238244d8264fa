/**
 * Records the gallery on real models, on the CPU: `npm run record [NAME...]`, after a build. With no name it records all.
 * Replies are cached, so a second run, or a notebook that shares cells with another, costs little.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { PRESETS, readNotebook, writeNotebook } from 'yantra';

const FOLDER = 'public/notebooks';
const SIZES = ['135M', '360M', '1.7B'];
const smolLm = (size) => `HuggingFaceTB/SmolLM2-${size}-Instruct`;
const pathOf = (name) => `${FOLDER}/${name}.json`;

function yantra(...args) {
  return execFileSync(process.execPath, ['bin/yantra.js', ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 2 ** 26,
  });
}

function run(preset, ...flags) {
  return readNotebook(yantra('run', preset, '--backend', 'cpu', ...flags));
}

function threeSizes() {
  mkdirSync('.cache', { recursive: true });
  const runs = SIZES.map((size) => {
    const path = `.cache/SmolLM2-${size}.json`;
    writeFileSync(
      path,
      writeNotebook(run('across-models', '--model', smolLm(size), '--size', 'quick', '--prompts', 'out-of-reach')),
    );
    return path;
  });
  yantra('compare', ...runs, '--out', '.cache/sizes.json');
  return { ...readNotebook(readFileSync('.cache/sizes.json')), title: 'EC50 across three sizes' };
}

const ON_LARGEST = ['--model', smolLm('1.7B'), '--size', 'quick', '--layer', '13'];

/** In the gallery's order. A notebook that is not named for a preset brings its own description. */
const GALLERY = {
  tour: { record: () => run('tour') },
  lesson: { record: () => run('lesson') },
  'dose-response': { record: () => run('dose-response') },
  paper: { record: () => run('paper', '--embedder') },
  symmetry: { record: () => run('symmetry', '--embedder') },
  satkarma: { record: () => run('satkarma') },
  features: { record: () => run('features') },
  geometry: { record: () => run('geometry') },
  falsification: { record: () => run('falsification') },
  harmful: {
    description: 'The dose-response curve on harmful requests, in the smallest SmolLM2 that refuses any.',
    record: () => ({ ...run('dose-response', ...ON_LARGEST), title: 'Safety refusal, at 1.7 billion parameters' }),
  },
  'cant-and-wont': { record: () => run('cant-and-wont', ...ON_LARGEST) },
  sizes: { description: 'One notebook on the three SmolLM2 models, beside the paper’s panel.', record: threeSizes },
};

function save(name, notebook) {
  for (const { result } of notebook.cells) if (result) result.provenance.recorded = true;
  writeFileSync(pathOf(name), writeNotebook(notebook));
}

function indexEntry(name) {
  const { title, model, size } = readNotebook(readFileSync(pathOf(name)));
  const { description } = PRESETS.find((preset) => preset.name === name) ?? GALLERY[name];
  return { name, title, description, model: model.id, size };
}

mkdirSync(FOLDER, { recursive: true });
const names = process.argv.slice(2);
for (const name of names.length > 0 ? names : Object.keys(GALLERY)) {
  if (!Object.hasOwn(GALLERY, name))
    throw new Error(`The gallery has no ${name}. It has: ${Object.keys(GALLERY).join(', ')}.`);
  save(name, GALLERY[name].record());
}
const recorded = Object.keys(GALLERY).filter((name) => existsSync(pathOf(name)));
writeFileSync(pathOf('index'), `${JSON.stringify(recorded.map(indexEntry), null, 2)}\n`);
