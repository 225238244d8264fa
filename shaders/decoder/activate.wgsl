// The MLP's hidden layer: activation(gate) * up, or with no gate, activation(up + bias). One workgroup a token.
const PARTS = select(1u, 2u, GATED);

struct Params {
  tokens: u32,
  splits: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// [splits][tokens][PARTS][QUADS]
@group(0) @binding(1) var<storage> projected: array<vec4f>;
@group(0) @binding(2) var<storage> bias: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> hidden: array<vec4f>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let lane = index % LANES;
  var gates: Own;
  var ups: Own;
  for (var split = 0u; split < params.splits; split++) {
    for (var i = 0u; i < OWN; i++) { // unroll
      let at = (split * params.tokens + group.x) * PARTS * QUADS + quadOf(lane, i);
      gates[i] += projected[at];
      if GATED {
        ups[i] += projected[at + QUADS];
      }
    }
  }
  var values: Own;
  for (var i = 0u; i < OWN; i++) { // unroll
    var gate = gates[i];
    if !GATED {
      gate += bias[quadOf(lane, i)];
    }
    // GELU's (1 + tanh(u)) / 2 is sigmoid(2u), with u = √(2/π) (x + 0.044715 x³).
    let drive = select(gate, 1.5957691216 * (gate + 0.044715 * gate * gate * gate), GELU);
    values[i] = gate * sigmoid(drive) * select(vec4f(1), ups[i], GATED);
    if !NARROWS && holds(lane, i) {
      hidden[group.x * QUADS + quadOf(lane, i)] = values[i];
    }
  }
  narrowRow(group.x, params.tokens, lane, &values);
}
