// passes: promote remove_dead_code
// The unused product and load go. The volatile load stays.
kernel void k(global int *out, volatile global int *flag, int n) {
  int unused = *out * n, polled = *flag;
  *out = n;
}
