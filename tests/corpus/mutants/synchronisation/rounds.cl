// Each work-item takes its neighbour's value, twice.
kernel void rounds(global int *out, global const int *in) {
  local int tile[16];
  int me = get_local_id(0), value = in[get_global_id(0)];
  for (int i = 0; i < 2; i++) {
    tile[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE); // stored
    value += tile[me ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE); // read
  }
  out[get_global_id(0)] = value;
}
