// Scales each decoder row back to unit length. One workgroup a feature.

@group(0) @binding(1) var<storage, read_write> decoder: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let start = group.x * params.width;
  var squares = 0.0;
  for (var column = thread; column < params.width; column += 64u) {
    squares += decoder[start + column] * decoder[start + column];
  }
  let size = sqrt(total(thread, vec2f(squares, 0.0)).x);
  for (var column = thread; column < params.width; column += 64u) {
    decoder[start + column] /= size;
  }
}
