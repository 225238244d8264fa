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

// The next slab is on its way to the registers while this one is multiplied. Two ahead would not fit there.
fn multiplyTile(group: vec3u, lane: u32) -> Sums {
  let first = group.z * params.octetsInSplit;
  let end = min(first + params.octetsInSplit, params.octets);
  var totals: Totals;
  var slab = fetchSlab(group, lane, first);
  for (var octet = first; octet < end; octet += SLAB_OCTETS) {
    shareSlab(lane, slab, end - octet);
    workgroupBarrier();
    slab = fetchSlab(group, lane, octet + SLAB_OCTETS);
    multiplySlab(lane, &totals);
    workgroupBarrier();
  }
  return finishTile(group, lane, &totals);
}
