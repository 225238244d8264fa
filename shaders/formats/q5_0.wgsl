// 32 weights in 22 bytes: an f16 scale, 32 fifth bits, then 16 bytes whose low halves come first.
fn fetch(octet: u32) -> Packed {
  let block = octet / 4 * 22;
  let scale = halfAt(block);
  let low = nibbles(eightBytesAt(block + 6 + octet % 2 * 8), octet % 4 / 2);
  let fifths = byteAt(block + 2 + octet % 4);
  // The product moves bit i of four to bit 4 of byte i.
  let high = (vec2u(fifths & 15, fifths >> 4) * 0x02040810) & vec2u(0x10101010);
  return Packed(low | high, scale, 16 * scale);
}
