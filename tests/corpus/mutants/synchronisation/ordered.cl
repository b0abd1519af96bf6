// As last_group, with the orders and scopes of OpenCL C 3.0.
kernel void ordered(global int *total, global int *parts, global atomic_int *done,
                    global atomic_int *flags) {
  int groups = get_num_groups(0), group = get_group_id(0);
  parts[get_global_id(0)] = group + 1;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  if (get_local_id(0) != 0) return;
  atomic_store_explicit(flags + group, 1, memory_order_release, memory_scope_device);
  int ticket = atomic_fetch_add_explicit(done, 1, memory_order_relaxed, memory_scope_device);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
  if (ticket == groups - 1) {
    int sum = 0;
    for (int g = 0; g < groups; g++) sum += parts[16 * g + 1];
    *total = sum;
  }
}
