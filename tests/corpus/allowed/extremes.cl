// Atomic extremes, one of them of a float's bits, and a winner by exchange.
kernel void extremes(global int *most, global uint *nearest, global int *last,
                     global const float *in) {
  int i = get_global_id(0);
  atomic_max(&most[i & 3], (int)(in[i] * 1000.0f));
  atomic_min(&nearest[i & 3], as_uint(hypot(in[i], 0.5f)));
  if (in[i] > 0.9f) atomic_xchg(last, i + 10);
}
