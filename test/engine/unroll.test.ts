import { expect, test } from 'vitest';
import { unrolled } from '../../src/compute/gpu/unroll.ts';

const loop = (name, bound, body, indent = '') =>
  `${indent}for (var ${name} = 0u; ${name} < ${bound}; ${name}++) { // unroll\n${body}\n${indent}}`;
const CONSTANTS = 'const LANES = 16;\nconst QUADS = 40;\nconst OWN = (QUADS + LANES - 1) / LANES;\n';
const turnsIn = (code, name) => [...code.matchAll(new RegExp(`const ${name} = (\\d+)u`, 'g'))].map(([, n]) => +n);

test.each([
  ['4', 4],
  ['OWN', 3],
  ['LANES / 16 - 1', 0],
  ['QUADS / LANES * 2 + 1', 5],
  ['2 * (OWN - (LANES - 15))', 4],
])('a loop up to %s takes %i turns', (bound, turns) => {
  const code = unrolled(CONSTANTS + loop('i', bound, '  f(i);'), 99);
  expect(turnsIn(code, 'i')).toEqual([...Array(turns).keys()]);
  expect(code).not.toContain('for (');
});

test.each(['\n', '\r\n'])('nested loops, with lines that end in %j, are written out up to the limit', (end) => {
  const source = (CONSTANTS + loop('i', 'OWN', loop('j', '2', '    if j > 0 {\n    }', '  '))).replaceAll('\n', end);
  expect(turnsIn(unrolled(source, 3), 'j')).toEqual([0, 1, 0, 1, 0, 1]);
  expect([turnsIn(unrolled(source, 2), 'i'), turnsIn(unrolled(source, 2), 'j')]).toEqual([[], [0, 1]]);
});

test('a bound that is no constant is an error', () => {
  expect(() => unrolled(loop('i', 'params.rows', ''), 99)).toThrow(/params\.rows/);
});
