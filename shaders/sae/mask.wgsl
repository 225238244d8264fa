// Marks the scores that are kept, line by line: a line is a row or a feature. Later kernels walk a line's bits in
// order, so their sums need no atomics and come out the same every time.
// extra: the number of lines, the scores in a line, and the distances between two lines and between two of its scores.

@group(0) @binding(1) var<storage> scores: array<f32>;
@group(0) @binding(2) var<storage> cutoff: f32;
@group(0) @binding(3) var<storage, read_write> mask: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let line = id.x;
  let word = id.y;
  let lineLength = params.extra.y;
  if (line >= params.extra.x) { return; }
  var bits = 0u;
  for (var bit = 0u; bit < min(32u, lineLength - 32u * word); bit++) {
    let score = scores[line * params.extra.z + (32u * word + bit) * params.extra.w];
    if (score > 0.0 && score >= cutoff) { bits |= 1u << bit; }
  }
  mask[line * words(lineLength) + word] = bits;
}
