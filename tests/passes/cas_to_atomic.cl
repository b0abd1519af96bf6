// passes: inline tidy hoist cas_to_atomic
// One atomic goes before the loop, and stands for both the read and the swap.
kernel void k(volatile global int *p, global int *out, int n) {
  int seen;
  do seen = *p; while (atomic_cmpxchg(p, seen, seen - n) != seen);
  *out = seen;
}
