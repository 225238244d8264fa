// Chooses each row's next token, records it, and makes it the row's next input. One workgroup a row.
struct Params {
  firstRow: u32,
  quads: u32,
  // Whether a quad of `scores` is a tile's candidate, or four logits.
  fused: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> scores: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> rows: array<Row>;
@group(0) @binding(3) var<storage, read_write> chosen: array<i32>;

// The noise of src/engine/sampling.ts.
fn pcg(value: u32) -> u32 {
  let state = value * 747796405 + 2891336453;
  let word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737;
  return (word >> 22) ^ word;
}

fn gumbel(key: u32) -> f32 {
  let u = (f32(pcg(key) >> 9) + 0.5) / 8388608;
  // A GPU's logarithm is coarse near 1, just where the winners are; there the series is exact in f32.
  let t = (1 - u) / (1 + u);
  let series = 2 * t * (1 + t * t * (1.0 / 3 + t * t * (0.2 + t * t / 7)));
  return -log(select(-log(u), series, u > 0.75));
}

fn bestOfFour(logits: vec4f, firstToken: u32, temperature: f32, key: u32) -> Candidate {
  var best = NO_CANDIDATE;
  for (var i = 0u; i < 4; i++) { // unroll
    let token = firstToken + i;
    var score = softCap(logits[i], LOGIT_CAP);
    if temperature > 0 {
      score = score / temperature + gumbel(key + token);
    }
    let candidate = select(NON_FINITE, Candidate(score, f32(token)), isFinite(logits[i]));
    best = better(best, select(NO_CANDIDATE, candidate, token < VOCABULARY));
  }
  return best;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let index = params.firstRow + group.x;
  let row = rows[index];
  let key = pcg(pcg(row.seed) + row.position);
  var best = NO_CANDIDATE;
  for (var first = lane; first < params.quads; first += AHEAD * LANES) {
    // Past the end, the last quad is seen again, which changes nothing.
    var values: array<vec4f, AHEAD>;
    for (var turn = 0u; turn < AHEAD; turn++) { // unroll
      values[turn] = scores[group.x * params.quads + min(first + turn * LANES, params.quads - 1)];
    }
    for (var turn = 0u; turn < AHEAD; turn++) { // unroll
      if params.fused == 1 {
        best = better(best, values[turn].xy);
      } else {
        let quad = min(first + turn * LANES, params.quads - 1);
        best = better(best, bestOfFour(values[turn], 4 * quad, row.temperature, key));
      }
    }
  }
  let token = i32(bestOfLanes(lane, best).y);
  if lane == 0 {
    chosen[row.cursor] = token;
    rows[index].token = token;
    rows[index].position++;
    rows[index].cursor++;
  }
}
