// The last group to finish adds up the others' partial sums.
kernel void last_group(global float *total, volatile global float *parts, global uint *done,
                       global const float *in) {
  if (get_local_id(0) != 0) return;
  float sum = 0.0f;
  for (int k = 0; k < 64; k++) sum += log(in[get_group_id(0) * 64 + k]);
  parts[get_group_id(0)] = sum;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(done) == get_num_groups(0) - 1) {
    sum = 0.0f;
    for (uint g = 0; g < get_num_groups(0); g++) sum += parts[g];
    *total = sum;
  }
}
