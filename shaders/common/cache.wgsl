// The layout of one layer's cache, for some of its key-value heads, in quads. Each head holds its keys as [quad][slot],
// since neighbouring lanes read neighbouring keys, and then its values as [slot][quad].
const HEAD_QUADS = (HEAD_WIDTH + 3) / 4;

fn keyAt(slots: u32, head: u32, slot: u32, quad: u32) -> u32 {
  return (2 * head * HEAD_QUADS + quad) * slots + slot;
}

fn valueAt(slots: u32, head: u32, slot: u32, quad: u32) -> u32 {
  return ((2 * head + 1) * slots + slot) * HEAD_QUADS + quad;
}
