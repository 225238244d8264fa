// The gradient of a feature's bias, and a running count of the rows that keep it.

@group(0) @binding(1) var<storage> featureMask: array<u32>;
@group(0) @binding(2) var<storage> codeGradients: array<f32>;
@group(0) @binding(3) var<storage, read_write> gradient: array<f32>;
@group(0) @binding(4) var<storage, read_write> fired: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let feature = id.x;
  if (feature >= params.features) { return; }
  let count = words(params.batch);
  var sum = 0.0;
  var rows = 0u;
  for (var word = 0u; word < count; word++) {
    for (var bits = featureMask[feature * count + word]; bits != 0u; bits &= bits - 1u) {
      sum += codeGradients[(32u * word + firstTrailingBit(bits)) * params.stride + feature];
      rows++;
    }
  }
  gradient[feature] = sum;
  fired[feature] += rows;
}
