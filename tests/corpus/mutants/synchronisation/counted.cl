// Counts the work-items of each group in local memory, and all of them in global memory.
kernel void counted(global int *out, global atomic_int *all) {
  local atomic_int own;
  if (get_local_id(0) == 0) atomic_init(&own, 0);
  barrier(CLK_LOCAL_MEM_FENCE); // initialised
  atomic_fetch_add_explicit(&own, 1, memory_order_relaxed, memory_scope_work_group);
  atomic_fetch_add_explicit(all, 1, memory_order_relaxed, memory_scope_device);
  barrier(CLK_LOCAL_MEM_FENCE); // counted
  out[get_global_id(0)] = atomic_load_explicit(&own, memory_order_acquire, memory_scope_work_group);
}
