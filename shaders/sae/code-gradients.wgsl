// The loss's derivative by each kept score: 2 error·decoder / (batch * width). Other entries are left stale, and unread.

@group(0) @binding(1) var<storage> rowMask: array<u32>;
@group(0) @binding(2) var<storage> errors: array<vec4f>;
@group(0) @binding(3) var<storage> decoder: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> codeGradients: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let word = id.x;
  let row = id.y;
  let count = words(params.features);
  if (word >= count) { return; }
  let quads = params.width / 4u;
  for (var bits = rowMask[row * count + word]; bits != 0u; bits &= bits - 1u) {
    let feature = 32u * word + firstTrailingBit(bits);
    var sums = vec4f();
    for (var quad = 0u; quad < quads; quad++) {
      sums += errors[row * quads + quad] * decoder[feature * quads + quad];
    }
    codeGradients[row * params.stride + feature] = dot(sums, vec4f(2.0 / f32(params.batch * params.width)));
  }
}
