// A group's sum by way of sub-groups of any size, where the device has them.
kernel void sub_group_sums(global float *sums, global const float *in) {
  local float parts[64];
  float x = in[get_global_id(0)];
#if defined(cl_khr_subgroups) || defined(__opencl_c_subgroups)
  uint count = get_num_sub_groups();
  x = sub_group_reduce_add(x);
  if (get_sub_group_local_id() == 0) parts[get_sub_group_id()] = x;
#else
  uint count = get_local_size(0);
  parts[get_local_id(0)] = x;
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    float sum = 0.0f;
    for (uint k = 0; k < count; k++) sum += parts[k];
    sums[get_group_id(0)] = sum;
  }
}
