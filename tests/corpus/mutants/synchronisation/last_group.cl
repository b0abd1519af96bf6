// The last group to finish adds up the partial sums, and resets the counter.
kernel void last_group(global int *total, volatile global int *parts, global int *done) {
  if (get_local_id(0) != 0) return;
  int groups = get_num_groups(0), group = get_group_id(0);
  parts[group] = group + 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(done) == groups - 1) {
    int sum = 0;
    for (int g = 0; g < groups; g++) sum += parts[g];
    *total = sum;
    *done = 0;
  }
}
