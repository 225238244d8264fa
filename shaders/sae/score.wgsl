// Turns the encoder's products into scores, in place: max(0, product + bias).

@group(0) @binding(1) var<storage> encoderBias: array<f32>;
@group(0) @binding(2) var<storage, read_write> scores: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= params.features) { return; }
  let at = id.y * params.stride + id.x;
  scores[at] = max(0.0, scores[at] + encoderBias[id.x]);
}
