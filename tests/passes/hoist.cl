// passes: tidy hoist
// The product leaves the loop, and the load does not.
kernel void k(global int *out, local int *in, int n) {
  do *out ^= *in + n * n; while (*out);
}
