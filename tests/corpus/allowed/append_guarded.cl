// Appends while there is room.
kernel void append_guarded(global int *out, global uint *count, global const int *in, uint room) {
  int x = in[get_global_id(0)];
  if (x & 1) {
    uint at = atomic_inc(count);
    if (at < room) out[at] = x * 3;
  }
}
