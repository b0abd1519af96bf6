// A float sum by exchange: take the slot's value out, add, and put it back.
kernel void swap_exchange(volatile global float *sums, global const float *in) {
  size_t i = get_global_id(0);
  volatile global float *slot = &sums[i % 4];
  float left = in[i];
  while ((left = atomic_xchg(slot, atomic_xchg(slot, 0.0f) + left)) != 0.0f) {}
}
