// One Adam step on a tensor. The step's rate and epsilon hold the bias corrections.
// extra: the tensor's number of columns.

@group(0) @binding(1) var<storage> step: Step;
@group(0) @binding(2) var<storage> gradient: array<f32>;
@group(0) @binding(3) var<storage, read_write> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> momentum: array<f32>;
@group(0) @binding(5) var<storage, read_write> variance: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= params.extra.x) { return; }
  let at = id.y * params.extra.x + id.x;
  let g = gradient[at];
  let m = 0.9 * momentum[at] + 0.1 * g;
  let v = 0.999 * variance[at] + 0.001 * g * g;
  momentum[at] = m;
  variance[at] = v;
  weights[at] -= step.rate * m / (sqrt(v) + step.epsilon);
}
