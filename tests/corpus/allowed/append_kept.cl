// Appends what each work-item has first kept in global and in private memory.
kernel void append_kept(global int *first, global int *second, global int *kept, global int *count,
                        global const int *in) {
  int i = get_global_id(0), own[2] = {in[i], i};
  kept[i] = in[i] + i;
  int at = atomic_inc(count);
  first[at] = kept[i];
  second[at] = own[in[i] & 1];
}
