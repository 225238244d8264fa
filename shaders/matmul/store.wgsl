// The tiled product, written out.
@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) index: u32) {
  // NVIDIA's compiler does not know the index's bound. With it, the checks on workgroup memory go, and a quarter of the time.
  let lane = index % LANES;
  let group = wholeGroup(workgroup);
  let sums = multiplyTile(group, lane);
  for (var row = 0u; row < ROWS; row++) { // unroll
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
      storeQuad(group.z, rowOf(group, lane, row), columnOf(group, lane, quad), sums[row][quad]);
    }
  }
}
