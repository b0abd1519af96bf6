// Float sums by compare-and-swap, in cells that are cut from floats and past a threshold.
void add(volatile global float *slot, float amount) {
  uint seen;
  do {
    seen = as_uint(*slot);
  } while (atomic_cmpxchg((volatile global uint *)slot, seen, as_uint(as_float(seen) + amount)) != seen);
}

kernel void deposit(global float *cells, global float *heavy, global const int *in) {
  int i = get_global_id(0);
  float radius = sqrt((float)in[i]);
  add(&cells[(int)radius], 0.3f);
  if (radius > 30.0f) add(&heavy[i & 15], radius);
}
