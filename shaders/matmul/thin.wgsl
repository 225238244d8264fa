// The product for very few rows, where reading the weights is the whole cost.
// A team of TEAM_LANES lanes shares the inner dimension of ROWS rows by 4 columns.
var<workgroup> shares: array<array<vec4f, TEAMS * TEAM_LANES>, select(1, ROWS, TEAM_LANES > 1)>;

@compute @workgroup_size(TEAMS * TEAM_LANES)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = index % (TEAMS * TEAM_LANES);
  let group = wholeGroup(workgroup);
  let firstRow = group.x * ROWS;
  let column = 4 * (group.y * TEAMS + lane / TEAM_LANES);
  let member = lane % TEAM_LANES;
  let starts = vec4u(weightStart(column), weightStart(column + 1), weightStart(column + 2), weightStart(column + 3));

  var sums: array<vec4f, ROWS>;
  for (var first = member; first < params.octets; first += AHEAD * TEAM_LANES) {
    // With no branch between them, AHEAD octets load at once. Those past the end meet zeros.
    for (var turn = 0u; turn < AHEAD; turn++) { // unroll
      let within = turn == 0 || first + turn * TEAM_LANES < params.octets;
      let octet = select(first, first + turn * TEAM_LANES, within);
      let a = unpack(fetch(starts.x + octet));
      let b = unpack(fetch(starts.y + octet));
      let c = unpack(fetch(starts.z + octet));
      let d = unpack(fetch(starts.w + octet));
      let low = transpose(mat4x4f(a[0], b[0], c[0], d[0]));
      let high = transpose(mat4x4f(a[1], b[1], c[1], d[1]));
      for (var row = 0u; row < ROWS; row++) { // unroll
        let at = inputStart(firstRow + row) + 2 * octet;
        sums[row] = accumulate(sums[row], low, select(vec4f(), input[at], within));
        sums[row] = accumulate(sums[row], high, select(vec4f(), input[at + 1], within));
      }
    }
  }

  if TEAM_LANES == 1 {
    for (var row = 0u; row < ROWS; row++) { // unroll
      storeQuad(0, firstRow + row, column, sums[row]);
    }
    return;
  }
  for (var row = 0u; row < ROWS; row++) { // unroll
    shares[row][lane] = sums[row];
  }
  workgroupBarrier();
  if member < ROWS {
    var total = vec4f();
    for (var other = 0u; other < TEAM_LANES; other++) { // unroll
      total += shares[member][lane - member + other];
    }
    storeQuad(0, firstRow + member, column, total);
  }
}
