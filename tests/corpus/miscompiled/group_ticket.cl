// A queue of tiles, whose ticket is shared through local memory.
kernel void k(global float *out, global int *head, global const float *in, int tiles) {
  local int job; int l = get_local_id(0);
  for (;;) {
    if (l == 0) job = atomic_inc(head); barrier(CLK_LOCAL_MEM_FENCE);
    int j = job; barrier(CLK_LOCAL_MEM_FENCE);
    if (j >= tiles) break;
    out[j * 32 + l] = 2.0f * in[j * 32 + l] + 1.0f;
  }
}
