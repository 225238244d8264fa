// Everything between one matrix product and the next: a branch's output is gathered, edited and added to the residual
// stream, which is then edited and normalised. A tap runs the stages before it and after it as two dispatches.
// One workgroup a token.
const GATHER = 0;
const EDIT_BRANCH = 1;
const ADD = 2;
const EDIT_STREAM = 3;
const NORMALISE = 4;
// As `streamNorm`: the next product takes the stream as it is.
const NO_NORM = 4;

struct Params {
  firstStage: u32,
  endStage: u32,
  tokens: u32,
  splits: u32,
  branchSite: u32,
  streamSite: u32,
  // Rows of `norms`.
  branchNorm: u32,
  streamNorm: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> rows: array<Row>;
// [weights, biases][NO_NORM][QUADS]. Beside a norm that follows a branch is the bias of that branch's product.
@group(0) @binding(4) var<storage> norms: array<vec4f>;
// [splits][tokens][QUADS]; for a tap, the gathered branch replaces the first slice.
@group(0) @binding(5) var<storage, read_write> branch: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> stream: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> normed: array<vec4f>;

fn runs(stage: u32) -> bool {
  return params.firstStage <= stage && stage < params.endStage;
}

fn loadNorm(values: OwnAt, row: u32, lane: u32) {
  for (var i = 0u; i < OWN; i++) { // unroll
    values[i] = held(lane, i, norms[row * QUADS + quadOf(lane, i)]);
  }
}

fn add(sum: OwnAt, values: OwnAt, times: f32) {
  for (var i = 0u; i < OWN; i++) { // unroll
    sum[i] += times * values[i];
  }
}

fn dotOfRows(lane: u32, a: OwnAt, b: OwnAt) -> f32 {
  var own = 0.0;
  for (var i = 0u; i < OWN; i++) { // unroll
    own += dot(a[i], b[i]);
  }
  return sumOfLanes(lane, own);
}

fn divideByRms(h: OwnAt, weights: OwnAt, lane: u32) {
  let scale = inverseSqrt(dotOfRows(lane, h, h) / WIDTH + NORM_EPSILON);
  for (var i = 0u; i < OWN; i++) { // unroll
    h[i] *= scale * weights[i];
  }
}

// The sum of the branch's first slices. After the first, AHEAD of them load at once.
fn gather(sum: OwnAt, start: u32, lane: u32, slices: u32) {
  for (var i = 0u; i < OWN; i++) { // unroll
    sum[i] = held(lane, i, branch[start + quadOf(lane, i)]);
  }
  for (var first = 1u; first < slices; first += AHEAD) {
    for (var turn = 0u; turn < AHEAD; turn++) { // unroll
      let slice = min(first + turn, slices - 1) * params.tokens * QUADS + start;
      for (var i = 0u; i < OWN; i++) { // unroll
        sum[i] += select(vec4f(), branch[slice + quadOf(lane, i)], holds(lane, i) && first + turn < slices);
      }
    }
  }
}

// Where a site's steps begin and end in `programs`.
fn stepsOf(row: Row, site: u32) -> vec2u {
  return vec2u(programs[row.program + site], programs[row.program + site + 1]);
}

// Ablation, addition or setting, for each step. `vector` is room to work in.
fn edit(h: OwnAt, vector: OwnAt, steps: vec2u, position: u32, lane: u32) {
  for (var at = steps.x; at < steps.y; at += STEP_WORDS) {
    let step = stepAt(at, position);
    if !step.acts {
      continue;
    }
    for (var i = 0u; i < OWN; i++) { // unroll
      vector[i] = held(lane, i, vectors[step.vector + quadOf(lane, i)]);
    }
    var amount = step.shift;
    if step.columns == 0 && step.scale != 0 {
      amount -= step.scale * dotOfRows(lane, h, vector);
    }
    for (var i = 0u; i < OWN; i++) { // unroll
      h[i] = select(h[i] + amount * vector[i], vector[i], step.columns > 0);
    }
  }
}

// Padding stays zero.
fn centre(h: OwnAt, ones: OwnAt, lane: u32) {
  for (var i = 0u; i < OWN; i++) { // unroll
    ones[i] = vec4f(4 * (i * LANES + lane) + vec4u(0, 1, 2, 3) < vec4u(WIDTH));
  }
  add(h, ones, -dotOfRows(lane, h, ones) / WIDTH);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = index % LANES;
  // What the later stages need is asked for first, so that it comes while the earlier ones wait.
  let start = group.x * QUADS;
  let row = rows[group.x];
  var h: Own;
  var weights: Own;
  var spare: Own;
  loadNorm(&weights, params.streamNorm % NO_NORM, lane);
  for (var i = 0u; i < OWN; i++) { // unroll
    h[i] = held(lane, i, stream[start + quadOf(lane, i)]);
  }
  let branchSteps = stepsOf(row, params.branchSite);
  let streamSteps = stepsOf(row, params.streamSite);

  if params.firstStage <= ADD {
    var write: Own;
    gather(&write, start, lane, select(1, params.splits, runs(GATHER)));
    if BIASED && runs(GATHER) {
      loadNorm(&spare, NO_NORM + params.branchNorm, lane);
      add(&write, &spare, 1);
    }
    if NORMED_BRANCHES && runs(GATHER) {
      loadNorm(&spare, params.branchNorm, lane);
      divideByRms(&write, &spare, lane);
    }
    if runs(EDIT_BRANCH) {
      edit(&write, &spare, branchSteps, row.position, lane);
    }
    if !runs(ADD) {
      for (var i = 0u; i < OWN; i++) { // unroll
        if holds(lane, i) {
          branch[start + quadOf(lane, i)] = write[i];
        }
      }
      return;
    }
    add(&h, &write, 1);
  }
  if runs(EDIT_STREAM) {
    edit(&h, &spare, streamSteps, row.position, lane);
  }
  for (var i = 0u; i < OWN; i++) { // unroll
    if holds(lane, i) {
      stream[start + quadOf(lane, i)] = h[i];
    }
  }
  if !runs(NORMALISE) {
    return;
  }

  if params.streamNorm != NO_NORM {
    if LAYER_NORM {
      centre(&h, &spare, lane);
    }
    divideByRms(&h, &weights, lane);
    if LAYER_NORM {
      loadNorm(&spare, NO_NORM + params.streamNorm, lane);
      add(&h, &spare, 1);
    }
  }
  for (var i = 0u; i < OWN; i++) { // unroll
    if holds(lane, i) {
      normed[start + quadOf(lane, i)] = h[i];
    }
  }
  narrowRow(group.x, params.tokens, lane, &h);
}
