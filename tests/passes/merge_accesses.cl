// passes: inline ndrange tidy tidy merge_accesses
// Two bytes become one load, and two words the fields of one store.
kernel void k(global int2 *out, global uchar2 *in) {
  int i = get_local_id(0);
  uchar2 v = in[i];
  out[i] = (int2)(v.x, v.y);
}
