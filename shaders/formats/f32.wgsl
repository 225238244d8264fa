@group(0) @binding(1) var<storage> weights: array<mat2x4f>;

alias Packed = mat2x4f;

fn fetch(octet: u32) -> Packed {
  return weights[octet];
}

fn unpack(packed: Packed) -> mat2x4f {
  return packed;
}
