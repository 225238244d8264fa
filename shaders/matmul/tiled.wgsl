// One workgroup's tile of the product. A slab, DEPTH inner values of its rows and columns, at a time passes through workgroup
// memory. Each arithmetic supplies `fetchSlab`, `shareSlab`, `multiplySlab` and `finishTile`, and its own `Totals`.
const LANES = ROW_LANES * COLUMN_LANES;
const TILE_ROWS = ROWS * ROW_LANES;
const TILE_QUADS = QUADS * COLUMN_LANES;
const SLAB_OCTETS = DEPTH / 8;

// What a lane holds in the end.
alias Sums = array<array<vec4f, QUADS>, ROWS>;

fn rowOf(group: vec3u, lane: u32, row: u32) -> u32 {
  return group.x * TILE_ROWS + row * ROW_LANES + lane / COLUMN_LANES;
}

fn columnOf(group: vec3u, lane: u32, quad: u32) -> u32 {
  return 4 * (group.y * TILE_QUADS + quad * COLUMN_LANES + lane % COLUMN_LANES);
}

// AHEAD slabs are on their way to the registers while one is multiplied.
fn multiplyTile(group: vec3u, lane: u32) -> Sums {
  let first = group.z * params.octetsInSplit;
  let end = min(first + params.octetsInSplit, params.octets);
  var totals: Totals;
  var slabs: array<Slab, AHEAD>;
  for (var turn = 0u; turn < AHEAD; turn++) { // unroll
    slabs[turn] = fetchSlab(group, lane, first + turn * SLAB_OCTETS);
  }
  for (var start = first; start < end; start += AHEAD * SLAB_OCTETS) {
    for (var turn = 0u; turn < AHEAD; turn++) { // unroll
      let octet = start + turn * SLAB_OCTETS;
      if turn == 0 || octet < end {
        shareSlab(lane, slabs[turn], end - octet);
        workgroupBarrier();
        slabs[turn] = fetchSlab(group, lane, octet + AHEAD * SLAB_OCTETS);
        multiplySlab(lane, &totals);
        workgroupBarrier();
      }
    }
  }
  return finishTile(group, lane, &totals);
}
