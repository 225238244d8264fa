// 32 weights in 18 bytes: an f16 scale, then 16 bytes whose low halves come first.
fn fetch(octet: u32) -> Packed {
  let block = octet / 4 * 18;
  let scale = halfAt(block);
  return Packed(nibbles(eightBytesAt(block + 2 + octet % 2 * 8), octet % 4 / 2), scale, 8 * scale);
}
