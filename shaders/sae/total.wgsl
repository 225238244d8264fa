// Sums a pair of values from each of a workgroup's 64 threads, in a fixed order. Every thread gets the total.

var<workgroup> parts: array<vec2f, 64>;

fn total(thread: u32, part: vec2f) -> vec2f {
  parts[thread] = part;
  workgroupBarrier();
  var sum = vec2f();
  for (var i = 0u; i < 64u; i++) { sum += parts[i]; }
  return sum;
}
