// Comes before every kernel of this folder.
// Scores are [batch][stride], of which `features` columns are used. Other matrices are [batch or features][width].

struct Params {
  width: u32,
  features: u32,
  batch: u32,
  stride: u32,
  // A kernel that takes more says what they mean.
  extra: vec4u,
}

@group(0) @binding(0) var<uniform> params: Params;

// What changes from one step to the next.
struct Step {
  // This step's row in the history.
  slot: u32,
  rate: f32,
  epsilon: f32,
  rows: array<u32>,
}

// A mask has one bit for each score that is kept, in words of 32.
fn words(bits: u32) -> u32 {
  return (bits + 31u) / 32u;
}
