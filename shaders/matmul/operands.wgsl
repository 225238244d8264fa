// output = input · weightsᵀ, for one shard of the weights: a column of the output is a row of the weights.
// An octet is 8 values along the inner dimension; a quad is 4 values.
struct Params {
  rows: u32,
  skippedRows: u32,
  columns: u32,
  firstColumn: u32,
  outputQuads: u32,
  octets: u32,
  octetsInSplit: u32,
  // Tiles across the shards before this one, and across all of them.
  firstTile: u32,
  tiles: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage> input: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> output: array<vec4f>;

// Rows and columns past the end repeat the last one, which spares the inner loops a branch.
fn inputStart(row: u32) -> u32 {
  return (params.skippedRows + min(row, params.rows - 1)) * 2 * params.octets;
}

fn weightStart(column: u32) -> u32 {
  return min(column, params.columns - 1) * params.octets;
}

// sum + w x, as 16 fused multiply-adds.
fn accumulate(sum: vec4f, w: mat4x4f, x: vec4f) -> vec4f {
  return fma(w[3], x.wwww, fma(w[2], x.zzzz, fma(w[1], x.yyyy, fma(w[0], x.xxxx, sum))));
}

fn storeQuad(split: u32, row: u32, column: u32, values: vec4f) {
  if row < params.rows && column < params.columns {
    output[(split * params.rows + row) * params.outputQuads + (params.firstColumn + column) / 4] = values;
  }
}
