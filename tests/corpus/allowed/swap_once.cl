// A float sum and a float maximum by compare-and-swap, reading the slot once.
kernel void swap_once(volatile global int *sum, volatile global int *top, global const float *in) {
  float x = log(in[get_global_id(0)]);
  int old = *sum, seen;
  while ((seen = atomic_cmpxchg(sum, old, as_int(as_float(old) + x))) != old) old = seen;
  old = *top;
  while (as_float(old) < x) {
    seen = atomic_cmpxchg(top, old, as_int(x));
    if (seen == old) break;
    old = seen;
  }
}
