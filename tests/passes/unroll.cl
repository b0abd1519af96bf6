// passes: tidy unroll
// Two iterations take three copies: the last only leaves.
kernel void k(volatile global int *out) {
  for (int i = 0; i < 2; i++) *out = i;
}
