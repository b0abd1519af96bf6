// Sub-group functions, in a way that gives one result for any size of sub-group.
kernel void lanes(global int *out, global int *sums, global const int *in) {
  int id = get_global_id(0), lane = get_sub_group_local_id(), value = in[id];
  int sum = sub_group_reduce_add(value);
  if (lane == 0) atomic_add(sums, sum);
  int own = sub_group_broadcast(id, 0) + lane;
  out[id] = own + sub_group_shuffle(value, lane);
}
