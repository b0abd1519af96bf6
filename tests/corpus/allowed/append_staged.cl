// Appends to a list in local memory, and then the list to the output.
kernel void append_staged(global int *out, global int *count, global const int *in) {
  local int list[64], used, base;
  int lid = get_local_id(0), x = in[get_global_id(0)];
  if (lid == 0) used = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x % 3 == 0) list[atomic_inc(&used)] = x + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid == 0) base = atomic_add(count, used);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid < used) out[base + lid] = list[lid];
}
