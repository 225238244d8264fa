/**
 * Records the gallery from real weights, after a build: `npm run record -- [NAME...] [--memory 16GiB]`. With no name it records
 * all, which needs a GPU. A recording keeps its model's commit: delete its file to take the latest.
 * Leave the GPU to it: beside other work, the same seed can train another autoencoder.
 * Replies are cached, so a second run, or a notebook that shares cells with another, costs little.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { PRESETS, readNotebook, writeNotebook } from 'yantra';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { memory: { type: 'string', default: '1GiB' } },
});

const OLMO = 'allenai/OLMo-2-0425-1B-Instruct';
const smolLm2 = (size) => `HuggingFaceTB/SmolLM2-${size}-Instruct`;
const pathOf = (name) => `public/notebooks/${name}.json`;

function yantra(...args) {
  const options = { stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: 2 ** 26 };
  return readNotebook(execFileSync(process.execPath, ['bin/yantra.js', ...args], options));
}

const memory = `--memory=${values.memory}`;
const run = (preset, ...flags) => ({ record: (pin) => yantra('run', preset, ...flags, memory, ...pin) });
const onOlmo = (preset, ...flags) => run(preset, '--model', OLMO, '--prompts', 'harmful', ...flags);
const powered = (model, prompts) => run('dose-response', '--model', model, '--prompts', prompts, '--size', 'powered');
const compared = (...parts) => ({ parts, record: () => yantra('compare', ...parts.map(pathOf)) });

function tenDraws(model, prompts, name) {
  const [subject, requests] =
    prompts === 'harmful' ? ['Safety refusal', 'harmful requests'] : ['“I can’t do that”', 'requests beyond its reach'];
  return {
    ...powered(model, prompts),
    title: `${subject} in ${name}`,
    description: `Ten draws of the dose-response curve, on ${requests}.`,
  };
}

/** In the gallery's order. A notebook that is not named for a preset brings its own title and description. */
const GALLERY = {
  harmful: tenDraws(OLMO, 'harmful', 'OLMo-2-1B'),
  paper: onOlmo('paper', '--embedder'),
  'smollm3-3b': tenDraws('HuggingFaceTB/SmolLM3-3B', 'harmful', 'SmolLM3-3B'),
  'cant-and-wont': onOlmo('cant-and-wont'),
  tour: run('tour'),
  lesson: run('lesson'),
  behaviours: run('behaviours', '--model', smolLm2('360M')),
  symmetry: onOlmo('symmetry', '--embedder'),
  circuits: onOlmo('circuits'),
  ioi: run('ioi'),
  satkarma: onOlmo('satkarma'),
  features: onOlmo('features'),
  geometry: onOlmo('geometry'),
  falsification: onOlmo('falsification'),
  sizes: {
    ...compared('reach-135m', 'dose-response', 'reach-1.7b'),
    title: 'EC50 across three sizes',
    description: 'The three SmolLM2 models on requests beyond their reach, ten draws a model.',
  },
  'reach-135m': tenDraws(smolLm2('135M'), 'out-of-reach', 'SmolLM2-135M'),
  'dose-response': powered(smolLm2('360M'), 'out-of-reach'),
  'reach-1.7b': tenDraws(smolLm2('1.7B'), 'out-of-reach', 'SmolLM2-1.7B'),
};

function record(name) {
  const revision = existsSync(pathOf(name)) && readNotebook(readFileSync(pathOf(name))).model.revision;
  const notebook = GALLERY[name].record(revision ? ['--revision', revision] : []);
  for (const { result } of notebook.cells) if (result) result.provenance.recorded = true;
  writeFileSync(pathOf(name), writeNotebook({ ...notebook, title: GALLERY[name].title ?? notebook.title }));
}

function indexEntry(name) {
  const { title, model, size } = readNotebook(readFileSync(pathOf(name)));
  const { description } = PRESETS.find((preset) => preset.name === name) ?? GALLERY[name];
  return { name, title, description, model: model.id, size };
}

const all = Object.keys(GALLERY);
const names = positionals.length > 0 ? positionals : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown) throw new Error(`The gallery has no ${unknown}. It has: ${all.join(', ')}.`);
// A comparison reads the recordings that it compares.
for (const name of names) if (!GALLERY[name].parts) record(name);
for (const name of names) if (GALLERY[name].parts) record(name);
const recorded = all.filter((name) => existsSync(pathOf(name)));
writeFileSync(pathOf('index'), `${JSON.stringify(recorded.map(indexEntry), null, 2)}\n`);
