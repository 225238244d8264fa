// The output head fused with a greedy choice: a tile writes only each row's best token, and no logits.
var<workgroup> candidates: array<Candidate, LANES>;

// A quad's best token. One that is past the shard's end or the vocabulary's is no candidate.
fn bestOf(logits: vec4f, column: u32) -> Candidate {
  var best = NO_CANDIDATE;
  for (var i = 0u; i < 4; i++) { // unroll
    let token = params.firstColumn + column + i;
    let candidate = select(NON_FINITE, Candidate(softCap(logits[i], LOGIT_CAP), f32(token)), isFinite(logits[i]));
    best = select(best, candidate, candidate.x > best.x && column + i < params.columns && token < VOCABULARY);
  }
  return best;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = index % LANES;
  let group = wholeGroup(workgroup);
  let sums = multiplyTile(group, lane);
  var bests: array<Candidate, ROWS>;
  for (var row = 0u; row < ROWS; row++) { // unroll
    bests[row] = NO_CANDIDATE;
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
      bests[row] = better(bests[row], bestOf(sums[row][quad], columnOf(group, lane, quad)));
    }
  }
  for (var row = 0u; row < ROWS; row++) { // unroll
    var best = bests[row];
    candidates[lane] = best;
    workgroupBarrier();
    if lane % COLUMN_LANES == 0 && rowOf(group, lane, row) < params.rows {
      for (var other = 0u; other < COLUMN_LANES - 1; other++) { // unroll
        best = better(best, candidates[lane + other + 1]);
      }
      output[rowOf(group, lane, row) * params.tiles + params.firstTile + group.y] = vec4f(best, 0, 0);
    }
    workgroupBarrier();
  }
}
