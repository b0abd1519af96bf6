// passes: promote remove_dead_code simplify
// The branch becomes a select, the repeated product is shared, and the constants are added.
kernel void k(global uint *out, uint n) {
  uint x = 0;
  if (n > 3) x = 7;
  *out = x + n * n + 1 + 2 + n * n;
}
