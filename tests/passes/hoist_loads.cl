// passes: tidy hoist_loads
// The local load leaves the loop too, since no store in it can alias that.
kernel void k(global int *out, local int *in, int n) {
  do *out ^= *in + n * n; while (*out);
}
