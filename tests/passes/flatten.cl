// passes: promote remove_dead_code flatten
// The branch becomes a select, and nothing is folded.
kernel void k(global uint *out, uint n) {
  uint x = 0;
  if (n > 3) x = n + 1 + 2;
  *out = x;
}
