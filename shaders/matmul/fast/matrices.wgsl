// A tile on subgroup matrices (tensor cores): M by K of f16 times K by N, summed in f32.
// The subgroups stand in a grid, and each holds ROWS by ACROSS results. Offsets and strides count the array's elements.
const TEAMS_DOWN = ROW_LANES / M;
const TEAMS_ACROSS = LANES / SUBGROUP / TEAMS_DOWN;
const ACROSS = TILE_COLUMNS / TEAMS_ACROSS / N;
const STRIP_PITCH = TILE_QUADS + 1;

alias Left = subgroup_matrix_left<f16, K, M>;
alias Right = subgroup_matrix_right<f16, N, K>;
alias Result = subgroup_matrix_result<f32, N, M>;
alias Totals = array<array<Result, ACROSS>, ROWS>;

fn columnAt(place: u32) -> u32 {
  return place;
}

fn firstRowOf(lane: u32) -> u32 {
  return lane / SUBGROUP / TEAMS_ACROSS * M;
}

fn firstColumnOf(lane: u32) -> u32 {
  return lane / SUBGROUP % TEAMS_ACROSS * ACROSS * N;
}

fn multiplySlab(lane: u32, results: ptr<function, Totals>) {
  for (var k = 0u; k < DEPTH / K; k++) { // unroll
    var x: array<Left, ROWS>;
    for (var row = 0u; row < ROWS; row++) { // unroll
      let at = (row * ROW_LANES + firstRowOf(lane)) * PITCH + k * K / 8;
      x[row] = subgroupMatrixLoad<Left, row_major>(&staged, at, PITCH);
    }
    for (var i = 0u; i < ACROSS; i++) { // unroll
      let at = WEIGHTS_AT + (firstColumnOf(lane) + i * N) * PITCH + k * K / 8;
      let w = subgroupMatrixLoad<Right, col_major>(&staged, at, PITCH);
      for (var row = 0u; row < ROWS; row++) { // unroll
        results[row][i] = subgroupMatrixMultiplyAccumulate(x[row], w, results[row][i]);
      }
    }
  }
}

// A lane cannot look into a matrix, so the results pass through workgroup memory, a strip of ROW_LANES rows at a time.
fn finishTile(group: vec3u, lane: u32, results: ptr<function, Totals>) -> Sums {
  var scales: array<f32, ROWS>;
  for (var row = 0u; row < ROWS; row++) { // unroll
    scales[row] = unscale(rowOf(group, lane, row));
  }
  var sums: Sums;
  for (var row = 0u; row < ROWS; row++) { // unroll
    for (var i = 0u; i < ACROSS; i++) { // unroll
      let at = firstRowOf(lane) * STRIP_PITCH + (firstColumnOf(lane) + i * N) / 4;
      subgroupMatrixStore<row_major>(&staged, at, results[row][i], STRIP_PITCH);
    }
    workgroupBarrier();
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
      let at = lane / COLUMN_LANES * STRIP_PITCH + quad * COLUMN_LANES + lane % COLUMN_LANES;
      sums[row][quad] = scales[row] * bitcast<vec4f>(staged[at]);
    }
    workgroupBarrier();
  }
  return sums;
}
