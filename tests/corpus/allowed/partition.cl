// A partition from both ends, and each work-item's place in it.
kernel void partition(global float *out, global int *place, global int *ends,
                      global const float *in) {
  int i = get_global_id(0);
  int at = in[i] < 0.0f ? atomic_inc(&ends[0]) : atomic_dec(&ends[1]);
  out[at] = in[i];
  place[i] = at;
}
