// Stands in for lanes.wgsl when LANES is 1: a software adapter compiles and runs barriers slowly.
fn sumOfLanes(lane: u32, value: f32) -> f32 {
  return value;
}

fn bestOfLanes(lane: u32, candidate: Candidate) -> Candidate {
  return candidate;
}
