// Particles listed by cell, where rounding decides the cell of some.
kernel void cell_lists(global int *out, global int *next, global const int *in) {
  int i = get_global_id(0), cell = (int)sqrt((float)in[i]);
  out[cell * 128 + atomic_inc(&next[cell])] = i;
}
