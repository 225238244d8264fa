@group(0) @binding(1) var<storage> weights: array<vec4u>;

alias Packed = vec4u;

fn fetch(octet: u32) -> Packed {
  return weights[octet];
}

fn unpack(packed: Packed) -> mat2x4f {
  return mat2x4f(
    vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y)),
    vec4f(unpack2x16float(packed.z), unpack2x16float(packed.w)),
  );
}
