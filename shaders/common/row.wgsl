// One token of a pass. src/engine/gpu/rows.ts writes these, and choose.wgsl advances them between decode steps.
struct Row {
  token: i32,
  position: u32,
  sharedStart: u32,
  sharedLength: u32,
  ownStart: u32,
  // Where its edits start in the table of programs.
  program: u32,
  seed: u32,
  // 0 is greedy.
  temperature: f32,
  // Where its next chosen token goes.
  cursor: u32,
}

fn slotOf(row: Row, position: u32) -> u32 {
  return select(row.ownStart + position - row.sharedLength, row.sharedStart + position, position < row.sharedLength);
}
