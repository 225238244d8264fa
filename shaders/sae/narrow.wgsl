// The other half of a round of histogram.wgsl: fixes one byte of the cutoff, and clears the counts.
// With fewer positive scores than the quota, every byte comes out as 0.
// extra: the position of this round's byte, and the quota.

struct Search {
  cutoff: u32,
  // Scores still wanted, among those that agree with the cutoff so far.
  wanted: u32,
}

@group(0) @binding(1) var<storage, read_write> search: Search;
@group(0) @binding(2) var<storage, read_write> counts: array<u32, 256>;

@compute @workgroup_size(1)
fn main() {
  let shift = params.extra.x;
  if (shift == 24u) { search = Search(0u, params.extra.y); }
  var wanted = search.wanted;
  var byte = 255u;
  while (byte > 0u && counts[byte] < wanted) {
    wanted -= counts[byte];
    byte--;
  }
  search = Search(search.cutoff | (byte << shift), wanted);
  for (var i = 0u; i < 256u; i++) { counts[i] = 0u; }
}
