// Reductions and votes of a work-group, where the device has them.
kernel void group_sums(global float *sums, global float *running, global int *votes,
                       global const float *in) {
  size_t i = get_global_id(0);
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_work_group_collective_functions)
  sums[i] = work_group_reduce_add(in[i]);
  running[i] = work_group_scan_inclusive_add(in[i]);
  votes[i] = work_group_any(in[i] > 0.98f ? 4 : 0);
  if (work_group_all(in[i] > -0.99f)) sums[i] += 100.0f;
#else
  sums[i] = in[i];
#endif
}
