/** The kept scores of a batch, by row and then by feature. */
export interface Selection {
  rows: Uint32Array;
  features: Uint32Array;
  values: Float32Array;
  cutoff: number;
}

function scoresAbove(products: Float32Array, bias: Float32Array, floor: number): { at: number[]; scores: number[] } {
  const at: number[] = [];
  const scores: number[] = [];
  for (let start = 0; start < products.length; start += bias.length) {
    for (let feature = 0; feature < bias.length; feature++) {
      const score = Math.fround(products[start + feature] + bias[feature]);
      if (score > floor) {
        at.push(start + feature);
        scores.push(score);
      }
    }
  }
  return { at, scores };
}

/**
 * The `quota` largest positive scores of `[rows][features]` products plus their bias, with ties. `guess` only saves
 * time: the cutoff moves little from step to step, so it is enough to sort the scores from just below the last one.
 */
export function selectTop(products: Float32Array, bias: Float32Array, quota: number, guess: number): Selection {
  let found = scoresAbove(products, bias, 0.95 * guess);
  if (found.at.length < quota) found = scoresAbove(products, bias, 0.7 * guess);
  if (found.at.length < quota) found = scoresAbove(products, bias, 0);

  const { at, scores } = found;
  const cutoff = scores.length < quota ? 0 : new Float32Array(scores).sort()[scores.length - quota];
  const kept = at.filter((_, i) => scores[i] >= cutoff);
  return {
    rows: new Uint32Array(kept.map((position) => Math.floor(position / bias.length))),
    features: new Uint32Array(kept.map((position) => position % bias.length)),
    values: new Float32Array(scores.filter((score) => score >= cutoff)),
    cutoff,
  };
}

/** Entries sorted by feature: feature f's are `order[starts[f]]` up to `order[starts[f + 1]]`. */
export function groupByFeature(features: Uint32Array, count: number): { starts: Uint32Array; order: Uint32Array } {
  const starts = new Uint32Array(count + 1);
  for (const feature of features) starts[feature + 1]++;
  for (let feature = 0; feature < count; feature++) starts[feature + 1] += starts[feature];

  const order = new Uint32Array(features.length);
  const next = starts.slice();
  for (let entry = 0; entry < features.length; entry++) order[next[features[entry]]++] = entry;
  return { starts, order };
}
