// One workgroup a column. The decoder's bias acts twice: it is added to the output, and taken from the encoder's input.
// Also writes the step's row of the history: each column's squared error, and then the cutoff.

@group(0) @binding(1) var<storage> step: Step;
@group(0) @binding(2) var<storage> cutoff: f32;
@group(0) @binding(3) var<storage> errors: array<f32>;
@group(0) @binding(4) var<storage> encoder: array<f32>;
@group(0) @binding(5) var<storage> encoderBiasGradient: array<f32>;
@group(0) @binding(6) var<storage, read_write> gradient: array<f32>;
@group(0) @binding(7) var<storage, read_write> history: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let column = group.x;
  var slope = 0.0;
  var squares = 0.0;
  for (var row = thread; row < params.batch; row += 64u) {
    let error = errors[row * params.width + column];
    slope += 2.0 * error / f32(params.batch * params.width);
    squares += error * error;
  }
  for (var feature = thread; feature < params.features; feature += 64u) {
    slope -= encoderBiasGradient[feature] * encoder[feature * params.width + column];
  }
  let sums = total(thread, vec2f(slope, squares));
  if (thread > 0u) { return; }

  gradient[column] = sums.x;
  let record = step.slot * (params.width + 1u);
  history[record + column] = sums.y;
  if (column == 0u) { history[record + params.width] = cutoff; }
}
