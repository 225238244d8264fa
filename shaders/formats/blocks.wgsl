// What GGML's block formats share. Offsets are in bytes, and a block may start in the middle of a word.
@group(0) @binding(1) var<storage> weights: array<u32>;

// Eight weights, each `scale * level - offset`, with one byte for each level.
struct Packed {
  levels: vec2u,
  scale: f32,
  offset: f32,
}

fn byteAt(at: u32) -> u32 {
  return extractBits(weights[at / 4], 8 * (at % 4), 8);
}

fn halfAt(at: u32) -> f32 {
  return unpack2x16float(weights[at / 4] >> (8 * (at % 4))).x;
}

// `at` is even.
fn eightBytesAt(at: u32) -> vec2u {
  let words = vec3u(weights[at / 4], weights[at / 4 + 1], weights[(at + 6) / 4]);
  return select(words.xy, (words.xy >> vec2u(16)) | (words.yz << vec2u(16)), at % 4 != 0);
}

// The low (0) or high (1) half of each byte.
fn nibbles(bytes: vec2u, half: u32) -> vec2u {
  return (bytes >> vec2u(4 * half)) & vec2u(0x0f0f0f0f);
}

fn spread(word: u32) -> vec4f {
  return vec4f((vec4u(word) >> vec4u(0, 8, 16, 24)) & vec4u(0xff));
}

fn unpack(packed: Packed) -> mat2x4f {
  return mat2x4f(
    packed.scale * spread(packed.levels.x) - packed.offset,
    packed.scale * spread(packed.levels.y) - packed.offset,
  );
}
