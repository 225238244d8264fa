// A tile, two f16 at a time. A sum stays in f16 for one slab only, and then joins one in f32.
alias Pair = vec2<f16>;
alias Totals = Sums;

// Column c is in place c % 4 * TILE_QUADS + c / 4, so that neighbouring lanes read neighbouring rows.
fn columnAt(place: u32) -> u32 {
  return 4 * (place % TILE_QUADS) + place / TILE_QUADS;
}

fn accumulate(sum: Pair, w: vec4u, x: vec4u) -> Pair {
  var total = sum;
  for (var word = 0u; word < 4; word++) { // unroll
    total = fma(bitcast<Pair>(w[word]), bitcast<Pair>(x[word]), total);
  }
  return total;
}

fn multiplySlab(lane: u32, sums: ptr<function, Totals>) {
  // Tint clears a variable with no initialiser only once, and not at each turn of a loop.
  var pairs = array<array<Pair, 4 * QUADS>, ROWS>();
  for (var k = 0u; k < SLAB_OCTETS; k++) { // unroll
    var x: array<vec4u, ROWS>;
    for (var row = 0u; row < ROWS; row++) { // unroll
      x[row] = staged[(row * ROW_LANES + lane / COLUMN_LANES) * PITCH + k];
    }
    for (var i = 0u; i < 4 * QUADS; i++) { // unroll
      let w = staged[WEIGHTS_AT + (i % 4 * TILE_QUADS + i / 4 * COLUMN_LANES + lane % COLUMN_LANES) * PITCH + k];
      for (var row = 0u; row < ROWS; row++) { // unroll
        pairs[row][i] = accumulate(pairs[row][i], w, x[row]);
      }
    }
  }
  for (var row = 0u; row < ROWS; row++) { // unroll
    for (var i = 0u; i < 4 * QUADS; i++) { // unroll
      sums[row][i / 4][i % 4] += f32(pairs[row][i].x) + f32(pairs[row][i].y);
    }
  }
}

fn finishTile(group: vec3u, lane: u32, sums: ptr<function, Totals>) -> Sums {
  for (var row = 0u; row < ROWS; row++) { // unroll
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
      sums[row][quad] *= unscale(rowOf(group, lane, row));
    }
  }
  return *sums;
}
