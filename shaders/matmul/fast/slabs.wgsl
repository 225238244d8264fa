// Brings DEPTH inner values of a tile's rows and columns into workgroup memory, as f16. The kernel says in `columnAt` which
// column goes in each place.
const TILE_COLUMNS = 4 * TILE_QUADS;
const INPUT_LOADS = TILE_ROWS * SLAB_OCTETS / LANES;
const WEIGHT_LOADS = TILE_COLUMNS * SLAB_OCTETS / LANES;
// One octet of padding spreads neighbouring rows over the memory banks.
const PITCH = SLAB_OCTETS + 1;
const WEIGHTS_AT = TILE_ROWS * PITCH;

// As narrowing.wgsl writes it.
@group(0) @binding(2) var<storage> narrowed: array<vec4u>;

// [TILE_ROWS][PITCH] of inputs, then [TILE_COLUMNS][PITCH] of weights.
var<workgroup> staged: array<vec4u, STAGED_OCTETS>;

struct Slab {
  inputs: array<vec4u, INPUT_LOADS>,
  weights: array<Packed, WEIGHT_LOADS>,
}

fn fetchSlab(group: vec3u, lane: u32, first: u32) -> Slab {
  var slab: Slab;
  let octet = min(first + lane % SLAB_OCTETS, params.octets - 1);
  for (var i = 0u; i < INPUT_LOADS; i++) { // unroll
    let row = min(group.x * TILE_ROWS + (i * LANES + lane) / SLAB_OCTETS, params.rows - 1);
    slab.inputs[i] = narrowed[row * params.octets + octet];
  }
  for (var i = 0u; i < WEIGHT_LOADS; i++) { // unroll
    slab.weights[i] = fetch(weightStart(group.y * TILE_COLUMNS + columnAt((i * LANES + lane) / SLAB_OCTETS)) + octet);
  }
  return slab;
}

// An octet as eight f16, in four words.
fn halved(low: vec4f, high: vec4f) -> vec4u {
  return vec4u(pack2x16float(low.xy), pack2x16float(low.zw), pack2x16float(high.xy), pack2x16float(high.zw));
}

// Inputs past the `octets` that remain become zeros.
fn shareSlab(lane: u32, slab: Slab, octets: u32) {
  let octet = lane % SLAB_OCTETS;
  for (var i = 0u; i < INPUT_LOADS; i++) { // unroll
    staged[(i * LANES + lane) / SLAB_OCTETS * PITCH + octet] = select(vec4u(), slab.inputs[i], octet < octets);
  }
  for (var i = 0u; i < WEIGHT_LOADS; i++) { // unroll
    let values = unpack(slab.weights[i]);
    staged[WEIGHTS_AT + (i * LANES + lane) / SLAB_OCTETS * PITCH + octet] = halved(values[0], values[1]);
  }
}

fn unscale(row: u32) -> f32 {
  return bitcast<f32>(narrowed[params.rows * params.octets + min(row, params.rows - 1)].x);
}
