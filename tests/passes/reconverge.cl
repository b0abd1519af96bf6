// passes: inline strip_annotations tidy reconverge
// The loop gets a sub-group barrier at its end.
kernel void k(global int *out) {
  while (*out) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}
