// WGSL may assume that infinity and NaN never occur, so masks are finite and tests look at bits.
const HUGE = 3e38f;

fn isFinite(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7f800000) != 0x7f800000;
}

fn sigmoid(x: vec4f) -> vec4f {
  return 1 / (1 + exp(min(-x, vec4f(80))));
}

// cap tanh(x / cap), or x when cap is 0. The built-in tanh is coarse on some GPUs and overflows on others.
fn softCap(x: f32, cap: f32) -> f32 {
  if cap == 0 {
    return x;
  }
  let growth = exp(clamp(2 * x / cap, -40, 40));
  return cap * (growth - 1) / (growth + 1);
}

// A score and its token, which is exact in f32.
alias Candidate = vec2f;
const NO_CANDIDATE = Candidate(-HUGE, 0);
// Beats every other.
const NON_FINITE = Candidate(HUGE, -1);

// The first token wins a tie.
fn better(a: Candidate, b: Candidate) -> Candidate {
  return select(a, b, b.x > a.x || (b.x == a.x && b.y < a.y));
}
