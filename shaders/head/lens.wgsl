// Reduces a row of logits to what a tap asks for. One workgroup a reading.
const LOGITS = 0;
const TOP = 1;
const LOG_PROBABILITIES = 2;
const ENTROPY = 3;
// Reads two rows of logits: the edited one, then its reference.
const DIVERGENCE = 4;
// The log-probability of each reading's own token.
const SCORES = 5;

struct Params {
  kind: u32,
  columns: u32,
  // A reading of logits that are not finite. It comes from outside because WGSL has no NaN.
  nan: u32,
  // Of `output`.
  firstReading: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> logits: array<f32>;
@group(0) @binding(2) var<storage> tokens: array<u32>;
@group(0) @binding(3) var<storage, read_write> output: array<u32>;

// A log-probability is (logit - highest) - logSum, which keeps its precision when the logits are large.
struct Softmax {
  row: u32,
  highest: f32,
  logSum: f32,
  finite: bool,
}

fn logit(row: u32, token: u32) -> f32 {
  return softCap(logits[row * STRIDE + token], LOGIT_CAP);
}

fn logProbability(softmax: Softmax, token: u32) -> f32 {
  return (logit(softmax.row, token) - softmax.highest) - softmax.logSum;
}

// The best token of those that rank below `previous`.
fn nextBest(row: u32, lane: u32, previous: Candidate) -> Candidate {
  var best = NO_CANDIDATE;
  for (var token = lane; token < VOCABULARY; token += LANES) {
    let candidate = Candidate(logit(row, token), f32(token));
    let below = candidate.y != previous.y && better(previous, candidate).y == previous.y;
    best = better(best, select(NON_FINITE, select(NO_CANDIDATE, candidate, below), isFinite(logits[row * STRIDE + token])));
  }
  return bestOfLanes(lane, best);
}

fn softmaxOf(row: u32, lane: u32) -> Softmax {
  let best = nextBest(row, lane, NON_FINITE);
  var sum = 0.0;
  for (var token = lane; token < VOCABULARY; token += LANES) {
    sum += exp(max(logit(row, token) - best.x, -80));
  }
  return Softmax(row, best.x, log(sumOfLanes(lane, sum)), best.y >= 0);
}

fn write(reading: u32, column: u32, value: f32, finite: bool) {
  output[(params.firstReading + reading) * params.columns + column] = select(params.nan, bitcast<u32>(value), finite);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let reading = group.x;
  let row = select(reading, 2 * reading, params.kind == DIVERGENCE);
  let q = softmaxOf(row, lane);
  switch params.kind {
    case LOGITS: {
      for (var token = lane; token < VOCABULARY; token += LANES) {
        write(reading, token, logit(row, token), q.finite);
      }
    }
    case TOP: {
      let k = params.columns / 2;
      var best = NON_FINITE;
      for (var rank = 0u; rank < k; rank++) {
        best = nextBest(row, lane, best);
        if lane == 0 {
          write(reading, rank, best.y, q.finite);
          write(reading, k + rank, logProbability(q, u32(best.y)), q.finite);
        }
      }
    }
    case LOG_PROBABILITIES: {
      for (var column = lane; column < params.columns; column += LANES) {
        write(reading, column, logProbability(q, tokens[column]), q.finite);
      }
    }
    case SCORES: {
      if lane == 0 {
        write(reading, 0, logProbability(q, tokens[params.firstReading + reading]), q.finite);
      }
    }
    default: {
      // The entropy is -Σ p log p, and the divergence Σ p (log p - log q).
      var p = q;
      if params.kind == DIVERGENCE {
        p = softmaxOf(row + 1, lane);
      }
      var sum = 0.0;
      for (var token = lane; token < VOCABULARY; token += LANES) {
        let logP = logProbability(p, token);
        sum += exp(max(logP, -80)) * select(logP - logProbability(q, token), -logP, params.kind == ENTROPY);
      }
      sum = sumOfLanes(lane, sum);
      if lane == 0 {
        write(reading, 0, sum, p.finite && q.finite);
      }
    }
  }
}
