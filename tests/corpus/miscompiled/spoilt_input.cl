// The device also overwrites an input.
kernel void k(global int *out, global const int *x) {
  int i = get_global_id(0);
  out[i] = x[i] + 1;
}
