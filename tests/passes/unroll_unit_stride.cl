// passes: inline ndrange tidy tidy hoist unroll_unit_stride
// A loop of four copies runs while more than three iterations are left, and then the original.
kernel void k(global int *out, global int *at, int n) {
  global int *row = out + at[get_local_id(0)];
  for (int j = 0; j < n; j++) row[j] = 0;
}
