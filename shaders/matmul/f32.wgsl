// A tile in f32. Each lane keeps its sums in registers.
const SLAB_QUADS = DEPTH / 4;
const INPUT_LOADS = TILE_ROWS * SLAB_QUADS / LANES;
const WEIGHT_LOADS = 4 * TILE_QUADS * SLAB_OCTETS / LANES;

alias Totals = Sums;

struct Slab {
  inputs: array<vec4f, INPUT_LOADS>,
  weights: array<Packed, WEIGHT_LOADS>,
}

// The padding spreads neighbouring lanes' writes over the memory banks.
var<workgroup> inputTile: array<array<vec4f, TILE_ROWS + 8 / SLAB_QUADS>, SLAB_QUADS>;
// Column c is at [c % 4 * TILE_QUADS + c / 4], so that neighbouring lanes read neighbouring words.
var<workgroup> weightTile: array<array<vec4f, 4 * TILE_QUADS + 8 / SLAB_QUADS>, SLAB_QUADS>;

fn fetchSlab(group: vec3u, lane: u32, octet: u32) -> Slab {
  var slab: Slab;
  let inputQuad = min(2 * octet + lane % SLAB_QUADS, 2 * params.octets - 1);
  for (var i = 0u; i < INPUT_LOADS; i++) { // unroll
    slab.inputs[i] = input[inputStart(group.x * TILE_ROWS + (i * LANES + lane) / SLAB_QUADS) + inputQuad];
  }
  let weightOctet = min(octet + lane % SLAB_OCTETS, params.octets - 1);
  for (var i = 0u; i < WEIGHT_LOADS; i++) { // unroll
    let place = (i * LANES + lane) / SLAB_OCTETS;
    let column = 4 * (group.y * TILE_QUADS + place % TILE_QUADS) + place / TILE_QUADS;
    slab.weights[i] = fetch(weightStart(column) + weightOctet);
  }
  return slab;
}

// Inputs past the `octets` that remain become zeros.
fn shareSlab(lane: u32, slab: Slab, octets: u32) {
  let quad = lane % SLAB_QUADS;
  for (var i = 0u; i < INPUT_LOADS; i++) { // unroll
    inputTile[quad][(i * LANES + lane) / SLAB_QUADS] = select(vec4f(), slab.inputs[i], quad < 2 * octets);
  }
  for (var i = 0u; i < WEIGHT_LOADS; i++) { // unroll
    let values = unpack(slab.weights[i]);
    let place = (i * LANES + lane) / SLAB_OCTETS;
    weightTile[lane % SLAB_OCTETS * 2][place] = values[0];
    weightTile[lane % SLAB_OCTETS * 2 + 1][place] = values[1];
  }
}

fn multiplySlab(lane: u32, sums: ptr<function, Totals>) {
  for (var k = 0u; k < SLAB_QUADS; k++) { // unroll
    var w: array<mat4x4f, QUADS>;
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
      let at = quad * COLUMN_LANES + lane % COLUMN_LANES;
      w[quad] = transpose(mat4x4f(
        weightTile[k][at],
        weightTile[k][at + TILE_QUADS],
        weightTile[k][at + 2 * TILE_QUADS],
        weightTile[k][at + 3 * TILE_QUADS],
      ));
    }
    for (var row = 0u; row < ROWS; row++) { // unroll
      let x = inputTile[k][row * ROW_LANES + lane / COLUMN_LANES];
      for (var quad = 0u; quad < QUADS; quad++) { // unroll
        sums[row][quad] = accumulate(sums[row][quad], w[quad], x);
      }
    }
  }
}

fn finishTile(group: vec3u, lane: u32, sums: ptr<function, Totals>) -> Sums {
  return *sums;
}
