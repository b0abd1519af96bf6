// Copies two tiles in, adds one to the other reversed, and copies the sums out.
kernel void staged(global int *out, global const int *in) {
  local int a[16], b[16], sums[16];
  int me = get_local_id(0), first = get_group_id(0) * 16;
  event_t has_a = async_work_group_copy(a, in + first, 16, 0);
  event_t has_b = async_work_group_strided_copy(b, in + first, 16, 2, 0);
  wait_group_events(1, &has_a);
  int own = a[me];
  wait_group_events(1, &has_b);
  sums[me] = own + b[15 - me];
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t stored = async_work_group_copy(out + first, sums, 16, 0);
  wait_group_events(1, &stored);
}
