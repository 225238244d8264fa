// Narrows an input whose own kernel did not. One workgroup a row.
struct Params {
  rows: u32,
  skippedRows: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<vec4f>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = index % LANES;
  var values: Own;
  for (var i = 0u; i < OWN; i++) { // unroll
    values[i] = input[(params.skippedRows + group.x) * QUADS + quadOf(lane, i)];
  }
  narrowRow(group.x, params.rows, lane, &values);
}
