// Adds up the inputs, and finds the greatest.
kernel void tally(volatile global int *out, global const int *in) {
  int value = in[get_global_id(0)];
  atomic_add(out, value);
  atomic_max(out + 1, value);
}
