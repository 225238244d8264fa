// Causal attention over the cache, with a running softmax. A workgroup takes TOGETHER of a token's queries, from a GROUP
// that shares its keys and values, and reads those once.
// Each lane scores one key of LANES. Then teams of HEAD_QUADS lanes take turns at those keys' values, a quad a lane.
const TEAMS = LANES / HEAD_QUADS;

struct Params {
  slots: u32,
  firstKvHead: u32,
  window: u32,
  firstToken: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> rows: array<Row>;
@group(0) @binding(2) var<storage> queries: array<vec4f>;
@group(0) @binding(3) var<storage> cache: array<vec4f>;
// [tokens][STRIDE]
@group(0) @binding(4) var<storage, read_write> attended: array<f32>;

var<workgroup> asked: array<vec4f, TOGETHER * HEAD_QUADS>;
// Each query's highest score so far, as `ordered` gives it.
var<workgroup> highests: array<atomic<u32>, TOGETHER>;
// The last of each query's shares stays zero, for turns past the last key.
var<workgroup> shares: array<array<f32, LANES + 1>, TOGETHER>;
var<workgroup> teamSums: array<vec4f, LANES>;
var<workgroup> teamWeights: array<f32, TEAMS + 1>;

// Words that are in the order of their floats.
fn ordered(value: f32) -> u32 {
  let bits = bitcast<u32>(value);
  return select(bits | 0x80000000, ~bits, bits >= 0x80000000);
}

fn fromOrdered(word: u32) -> f32 {
  return bitcast<f32>(select(~word, word & 0x7fffffff, word >= 0x80000000));
}

fn scoresOf(cacheHead: u32, slot: u32) -> array<f32, TOGETHER> {
  var scores = array<f32, TOGETHER>();
  for (var quad = 0u; quad < HEAD_QUADS; quad++) { // unroll
    let key = cache[keyAt(params.slots, cacheHead, slot, quad)];
    for (var query = 0u; query < TOGETHER; query++) { // unroll
      scores[query] += dot(asked[query * HEAD_QUADS + quad], key);
    }
  }
  for (var query = 0u; query < TOGETHER; query++) { // unroll
    scores[query] = softCap(scores[query] * QUERY_SCALE, SCORE_CAP);
  }
  return scores;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = index % LANES;
  let token = params.firstToken + group.y;
  let row = rows[token];
  let cacheHead = group.x * TOGETHER / GROUP;
  let firstHead = params.firstKvHead * GROUP + group.x * TOGETHER;
  let team = lane / HEAD_QUADS;
  let quad = lane % HEAD_QUADS;
  let end = row.position + 1;
  for (var i = lane; i < TOGETHER * HEAD_QUADS; i += LANES) {
    asked[i] = queries[(token * HEADS + firstHead) * HEAD_QUADS + i];
  }
  workgroupBarrier();

  var highest: array<f32, TOGETHER>;
  var weights: array<f32, TOGETHER>;
  var sums: array<vec4f, TOGETHER>;
  for (var first = end - min(end, params.window); first < end; first += LANES) {
    let keys = min(LANES, end - first);
    var scores = array<f32, TOGETHER>();
    if lane < keys {
      scores = scoresOf(cacheHead, slotOf(row, first + lane));
      for (var query = 0u; query < TOGETHER; query++) { // unroll
        atomicMax(&highests[query], ordered(scores[query]));
      }
    }
    workgroupBarrier();
    for (var query = 0u; query < TOGETHER; query++) { // unroll
      let now = fromOrdered(atomicLoad(&highests[query]));
      let fade = exp(clamp(highest[query] - now, -80, 0));
      highest[query] = now;
      weights[query] *= fade;
      sums[query] *= fade;
      shares[query][lane] = exp(clamp(scores[query] - now, -80, 0));
    }
    workgroupBarrier();
    for (var start = team; start < keys; start += AHEAD * TEAMS) {
      for (var turn = 0u; turn < AHEAD; turn++) { // unroll
        let key = start + turn * TEAMS;
        let value = cache[valueAt(params.slots, cacheHead, slotOf(row, first + min(key, keys - 1)), quad)];
        for (var query = 0u; query < TOGETHER; query++) { // unroll
          let share = shares[query][select(LANES, key, key < keys)];
          weights[query] += share;
          sums[query] += share * value;
        }
      }
    }
  }

  for (var query = 0u; query < TOGETHER; query++) { // unroll
    teamSums[lane] = sums[query];
    if quad == 0 {
      teamWeights[team] = weights[query];
    }
    workgroupBarrier();
    if team == query % TEAMS {
      var sum = vec4f();
      var weight = 0.0;
      for (var other = 0u; other < TEAMS; other++) { // unroll
        sum += teamSums[other * HEAD_QUADS + quad];
        weight += teamWeights[other];
      }
      for (var i = 0u; i < 4; i++) { // unroll
        if 4 * quad + i < HEAD_WIDTH {
          attended[token * STRIDE + (firstHead + query) * HEAD_WIDTH + 4 * quad + i] = sum[i] / weight;
        }
      }
    }
    workgroupBarrier();
  }
}
