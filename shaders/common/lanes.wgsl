// Reductions over a workgroup of LANES lanes, a multiple of 8. Every lane must call them, and gets the answer.
// Two levels take turns, so that one call needs no barrier before the next.
var<workgroup> ofLanes: array<vec2f, LANES>;
var<workgroup> ofEighths: array<vec2f, 8>;

fn combine(a: vec2f, b: vec2f, ranking: bool) -> vec2f {
  return select(a + b, better(a, b), ranking);
}

fn reduce(lane: u32, value: vec2f, ranking: bool) -> vec2f {
  ofLanes[lane] = value;
  workgroupBarrier();
  if lane < 8 {
    var eighth = value;
    for (var i = 1u; i < LANES / 8; i++) {
      eighth = combine(eighth, ofLanes[8 * i + lane], ranking);
    }
    ofEighths[lane] = eighth;
  }
  workgroupBarrier();
  var whole = ofEighths[0];
  for (var i = 1u; i < 8; i++) {
    whole = combine(whole, ofEighths[i], ranking);
  }
  return whole;
}

fn sumOfLanes(lane: u32, value: f32) -> f32 {
  return reduce(lane, vec2f(value, 0), false).x;
}

fn bestOfLanes(lane: u32, candidate: Candidate) -> Candidate {
  return reduce(lane, candidate, true);
}
