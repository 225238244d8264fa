// The batch's cutoff is found by radix selection: positive floats sort as their bits do, so four rounds fix one byte
// each, from the top. This half of a round counts the next byte of the scores that agree with the cutoff so far.
// Counts are integers, so the order in which threads add them changes nothing.
// extra: the position of this round's byte, in bits.

@group(0) @binding(1) var<storage> scores: array<f32>;
@group(0) @binding(2) var<storage> cutoff: u32;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>, 256>;

var<workgroup> rowCounts: array<atomic<u32>, 256>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let shift = params.extra.x;
  let fixed = 0xffffff00u << shift;
  for (var feature = thread; feature < params.features; feature += 64u) {
    let score = scores[group.x * params.stride + feature];
    let bits = bitcast<u32>(score);
    if (score > 0.0 && (bits & fixed) == (cutoff & fixed)) {
      atomicAdd(&rowCounts[(bits >> shift) & 255u], 1u);
    }
  }
  workgroupBarrier();
  for (var byte = thread; byte < 256u; byte += 64u) {
    let count = atomicLoad(&rowCounts[byte]);
    if (count > 0u) { atomicAdd(&counts[byte], count); }
  }
}
