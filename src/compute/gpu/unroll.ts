/**
 * Writes out the loops of a kernel that are marked `// unroll`. WGSL has no such hint, and NVIDIA's compiler keeps most loops:
 * their loads then wait for each other, and an array of subgroup matrices goes to memory, at a seventh of the speed.
 */
import { range, sum } from 'd3';

/** The body ends at the brace that is indented as `for` is. It may not `break` or `continue`. */
const LOOP = /^( *)for \(var (\w+) = 0u; \2 < ([^;]+); \2\+\+\) \{ \/\/ unroll\r?\n(.*?)^\1\}/gms;

/** Whole-number arithmetic on the constants that `code` declares. */
function evaluate(expression: string, code: string): number {
  const [inner] = expression.match(/\([^()]*\)/) ?? [];
  if (inner) return evaluate(expression.replace(inner, String(evaluate(inner.slice(1, -1), code))), code);

  function factorOf(word: string): number {
    if (/^\d+$/.test(word)) return Number(word);
    const declared = /^\w+$/.test(word) && code.match(new RegExp(`^const ${word} = (.+);`, 'm'));
    if (!declared) throw new Error(`A loop cannot be unrolled up to “${word}”, which is no constant.`);
    return evaluate(declared[1], code);
  }

  return sum(`+ ${expression}`.split(/ (?=[+-] )/), (term) => {
    let product = 1;
    for (const [, operator, word] of term.matchAll(/(\S) (\S+)/g))
      product = operator === '/' ? Math.trunc(product / factorOf(word)) : product * factorOf(word);
    return term.startsWith('-') ? -product : product;
  });
}

/** A loop of more than `mostTurns` stays a loop. */
export function unrolled(code: string, mostTurns: number): string {
  const within = (part: string): string =>
    part.replace(LOOP, (loop, indent: string, name: string, bound: string, body: string) => {
      const [turns, inside] = [evaluate(bound, code), within(body)];
      if (turns > mostTurns) return loop.replace(body, () => inside);
      return range(turns)
        .map((turn) => `${indent}{ const ${name} = ${turn}u;\n${inside}${indent}}`)
        .join('\n');
    });
  return within(code);
}
