// centred[row] = data[step.rows[row]] - decoderBias, for the rows that lie in this shard of the data.
// extra: the shard's first row, and its number of rows.

@group(0) @binding(1) var<storage> step: Step;
@group(0) @binding(2) var<storage> shard: array<f32>;
@group(0) @binding(3) var<storage> decoderBias: array<f32>;
@group(0) @binding(4) var<storage, read_write> centred: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let column = id.x;
  let row = id.y;
  // A row before the shard wraps round to a large number.
  let source = step.rows[row] - params.extra.x;
  if (column >= params.width || source >= params.extra.y) { return; }
  centred[row * params.width + column] = shard[source * params.width + column] - decoderBias[column];
}
