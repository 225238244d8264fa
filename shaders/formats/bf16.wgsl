// A bf16 is the upper half of an f32.
@group(0) @binding(1) var<storage> weights: array<vec4u>;

alias Packed = vec4u;

fn fetch(octet: u32) -> Packed {
  return weights[octet];
}

fn unpack(packed: Packed) -> mat2x4f {
  let even = bitcast<vec4f>(packed << vec4u(16));
  let odd = bitcast<vec4f>(packed & vec4u(0xffff0000));
  return mat2x4f(even.x, odd.x, even.y, odd.y, even.z, odd.z, even.w, odd.w);
}
