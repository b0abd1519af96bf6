// Two sums, each under its own lock.
kernel void locked(volatile global int *sums, global int *locks) {
  if (get_local_id(0) != 0) return;
  int group = get_group_id(0), slot = group % 2;
  global int *lock = locks + slot;
  while (atomic_cmpxchg(lock, 0, 1) != 0) {}
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  sums[slot] += group;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(lock, 0);
}
