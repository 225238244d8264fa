// errors = codes · decoder - centred

@group(0) @binding(1) var<storage> rowMask: array<u32>;
@group(0) @binding(2) var<storage> scores: array<f32>;
@group(0) @binding(3) var<storage> decoder: array<f32>;
@group(0) @binding(4) var<storage> centred: array<f32>;
@group(0) @binding(5) var<storage, read_write> errors: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let column = id.x;
  let row = id.y;
  if (column >= params.width) { return; }
  let count = words(params.features);
  var sum = 0.0;
  for (var word = 0u; word < count; word++) {
    for (var bits = rowMask[row * count + word]; bits != 0u; bits &= bits - 1u) {
      let feature = 32u * word + firstTrailingBit(bits);
      sum += scores[row * params.stride + feature] * decoder[feature * params.width + column];
    }
  }
  errors[row * params.width + column] = sum - centred[row * params.width + column];
}
