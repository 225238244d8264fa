// Rounds a product's input to f16, whose range some models' activations pass. Each row is first scaled by a power of two,
// which loses nothing, so that its largest value lies from 32 to 64. Every lane of the row's workgroup must call it.
const LARGEST_EXPONENT = 5;
const NAN = 0x7fc00000;

// [rows][QUADS], and then for each row an octet that starts with the f32 that undoes its scale.
@group(0) @binding(NARROWED_BINDING) var<storage, read_write> narrowed: array<vec2u>;

// Without their signs, floats are in the order of their bits.
var<workgroup> largest: atomic<u32>;

fn narrowRow(row: u32, rows: u32, lane: u32, values: OwnAt) {
  var own = vec4u();
  for (var i = 0u; i < OWN; i++) { // unroll
    own = max(own, bitcast<vec4u>(values[i]) & vec4u(0x7fffffff));
  }
  atomicMax(&largest, max(max(own.x, own.y), max(own.z, own.w)));
  workgroupBarrier();

  let exponent = max(atomicLoad(&largest) >> 23, LARGEST_EXPONENT + 1);
  let scale = bitcast<f32>((254 + LARGEST_EXPONENT - exponent) << 23);
  for (var i = 0u; i < OWN; i++) { // unroll
    if holds(lane, i) {
      let quad = scale * values[i];
      narrowed[row * QUADS + quadOf(lane, i)] = vec2u(pack2x16float(quad.xy), pack2x16float(quad.zw));
    }
  }
  if lane == 0 {
    // A row that is not finite must give a product that is not.
    narrowed[rows * QUADS + 2 * row] = vec2u(select((exponent - LARGEST_EXPONENT) << 23, NAN, exponent == 255));
  }
}
