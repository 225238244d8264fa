// The gradients of a feature's encoder and decoder rows, summed over the rows that keep it.

@group(0) @binding(1) var<storage> featureMask: array<u32>;
@group(0) @binding(2) var<storage> scores: array<f32>;
@group(0) @binding(3) var<storage> codeGradients: array<f32>;
@group(0) @binding(4) var<storage> centred: array<f32>;
@group(0) @binding(5) var<storage> errors: array<f32>;
@group(0) @binding(6) var<storage> decoder: array<f32>;
@group(0) @binding(7) var<storage, read_write> encoderGradient: array<f32>;
@group(0) @binding(8) var<storage, read_write> decoderGradient: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let column = id.x;
  let feature = id.y;
  if (column >= params.width) { return; }
  let count = words(params.batch);
  var encoderSum = 0.0;
  var decoderSum = 0.0;
  // The decoder gradient's part along its own row, which would only change that row's length.
  var alongDecoder = 0.0;
  for (var word = 0u; word < count; word++) {
    for (var bits = featureMask[feature * count + word]; bits != 0u; bits &= bits - 1u) {
      let row = 32u * word + firstTrailingBit(bits);
      let code = scores[row * params.stride + feature];
      let codeGradient = codeGradients[row * params.stride + feature];
      encoderSum += codeGradient * centred[row * params.width + column];
      decoderSum += code * errors[row * params.width + column];
      alongDecoder += code * codeGradient;
    }
  }
  let at = feature * params.width + column;
  encoderGradient[at] = encoderSum;
  decoderGradient[at] = 2.0 * decoderSum / f32(params.batch * params.width) - alongDecoder * decoder[at];
}
