// Work-group functions.
kernel void collective(global int *out, global const int *in) {
  local int tile[16];
  int me = get_local_id(0), value = in[get_global_id(0)];
  tile[me] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = work_group_reduce_add(value);
  out[get_global_id(0)] = sum + tile[me ^ 1] + work_group_broadcast(value, 3);
}
