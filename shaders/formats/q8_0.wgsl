// 32 weights in 34 bytes: an f16 scale, then signed bytes.
fn fetch(octet: u32) -> Packed {
  let block = octet / 4 * 34;
  let scale = halfAt(block);
  return Packed(eightBytesAt(block + 2 + octet % 4 * 8) ^ vec2u(0x80808080), scale, 128 * scale);
}
