// A row of QUADS quads, held in the registers of a workgroup's lanes. Places past its end hold zeros.
const OWN = (QUADS + LANES - 1) / LANES;

alias Own = array<vec4f, OWN>;
// A software adapter compiles each copy of a row value by value, so functions take these.
alias OwnAt = ptr<function, Own>;

fn holds(lane: u32, place: u32) -> bool {
  return place * LANES + lane < QUADS;
}

// Past the end it repeats the last quad, so that loads need no branch and can all start together.
fn quadOf(lane: u32, place: u32) -> u32 {
  return min(place * LANES + lane, QUADS - 1);
}

fn held(lane: u32, place: u32, quad: vec4f) -> vec4f {
  return select(vec4f(), quad, holds(lane, place));
}
