// 256 weights in 144 bytes: two f16 units, a 6-bit scale and offset for each group of 32, then 128 bytes of levels.
// Two groups share 32 bytes, the first in their low halves.
fn fetch(octet: u32) -> Packed {
  let block = octet / 32 * 144;
  let group = octet % 32 / 4;
  let at = block + 4 + group % 4;
  let early = vec2u(byteAt(at), byteAt(at + 4));
  let late = vec2u(byteAt(at + 8) & 15, byteAt(at + 8) >> 4) | ((early >> vec2u(6)) << vec2u(4));
  let factors = unpack2x16float(weights[block / 4]) * vec2f(select(late, early & vec2u(63), group < 4));
  let levels = nibbles(eightBytesAt(block + 16 + group / 2 * 32 + octet % 4 * 8), group % 2);
  return Packed(levels, factors.x, factors.y);
}
