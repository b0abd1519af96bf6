// A sum under a lock.
kernel void k(volatile global float *sum, volatile global int *n, global int *lock, global const float *x) {
  if (get_local_id(0) != 0) return;
  float s = 0; for (int j = 0; j < 16; j++) s += x[get_group_id(0) * 16 + j];
  while (atomic_cmpxchg(lock, 0, 1) != 0) {}
  mem_fence(CLK_GLOBAL_MEM_FENCE); *sum += s; *n += 16; mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(lock, 0);
}
