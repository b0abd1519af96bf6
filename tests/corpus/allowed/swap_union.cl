// A float sum by compare-and-swap, through unions.
void add(volatile global float *slot, float amount) {
  union { uint bits; float value; } next, expected, current;
  current.value = *slot;
  do {
    expected.value = current.value;
    next.value = expected.value + amount;
    current.bits = atomic_cmpxchg((volatile global uint *)slot, expected.bits, next.bits);
  } while (current.bits != expected.bits);
}

kernel void swap_union(global float *sums, global const float *in, global const int *key) {
  size_t i = get_global_id(0);
  add(&sums[key[i]], in[i] * 1.25f);
}
