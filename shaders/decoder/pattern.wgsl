// One head's attention from one token, over every position. One workgroup a read, and a lane keeps to its own keys.
struct Params {
  slots: u32,
  firstKvHead: u32,
  window: u32,
  kvHeads: u32,
}

struct Read {
  token: u32,
  output: u32,
  head: u32,
  keys: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> reads: array<Read>;
@group(0) @binding(2) var<storage> rows: array<Row>;
@group(0) @binding(3) var<storage> queries: array<vec4f>;
@group(0) @binding(4) var<storage> cache: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> output: array<f32>;

// A query against one cached key.
fn score(slots: u32, token: u32, head: u32, cacheHead: u32, slot: u32) -> f32 {
  let query = (token * HEADS + head) * HEAD_QUADS;
  var products = vec4f();
  for (var quad = 0u; quad < HEAD_QUADS; quad++) {
    products += queries[query + quad] * cache[keyAt(slots, cacheHead, slot, quad)];
  }
  return softCap(dot(products, vec4f(1)) * QUERY_SCALE, SCORE_CAP);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let read = reads[group.x];
  let cacheHead = read.head / GROUP - params.firstKvHead;
  // Its keys are in another shard of the cache.
  if cacheHead >= params.kvHeads {
    return;
  }
  let row = rows[read.token];
  let end = row.position + 1;
  let first = end - min(end, params.window);

  var highest = -HUGE;
  for (var key = lane; key < read.keys; key += LANES) {
    var own = -HUGE;
    if first <= key && key < end {
      own = score(params.slots, read.token, read.head, cacheHead, slotOf(row, key));
    }
    output[read.output + key] = own;
    highest = max(highest, own);
  }
  highest = bestOfLanes(lane, Candidate(highest, 0)).x;

  var total = 0.0;
  for (var key = lane; key < read.keys; key += LANES) {
    let share = select(0, exp(max(output[read.output + key] - highest, -80)), first <= key && key < end);
    output[read.output + key] = share;
    total += share;
  }
  total = sumOfLanes(lane, total);
  for (var key = lane; key < read.keys; key += LANES) {
    output[read.output + key] /= total;
  }
}
