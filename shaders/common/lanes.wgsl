// Reductions over a workgroup of LANES lanes, a multiple of 16. Every lane must call them, and gets the answer.
// Two levels take turns, so that one call needs no barrier before the next.
var<workgroup> ofLanes: array<vec2f, LANES>;
var<workgroup> ofParts: array<vec2f, 16>;

fn combine(a: vec2f, b: vec2f, ranking: bool) -> vec2f {
  return select(a + b, better(a, b), ranking);
}

fn reduce(lane: u32, value: vec2f, ranking: bool) -> vec2f {
  ofLanes[lane] = value;
  workgroupBarrier();
  if lane < 16 {
    var part = value;
    for (var i = 0u; i < LANES / 16 - 1; i++) { // unroll
      part = combine(part, ofLanes[16 * (i + 1) + lane], ranking);
    }
    ofParts[lane] = part;
  }
  workgroupBarrier();
  var whole = ofParts[0];
  for (var i = 0u; i < 15; i++) { // unroll
    whole = combine(whole, ofParts[i + 1], ranking);
  }
  return whole;
}

fn sumOfLanes(lane: u32, value: f32) -> f32 {
  return reduce(lane, vec2f(value, 0), false).x;
}

fn bestOfLanes(lane: u32, candidate: Candidate) -> Candidate {
  return reduce(lane, candidate, true);
}
