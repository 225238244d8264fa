// Stands in for fast/narrowing.wgsl where the next product is in f32.
fn narrowRow(row: u32, rows: u32, lane: u32, values: OwnAt) {}
