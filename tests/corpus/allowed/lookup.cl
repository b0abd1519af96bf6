// A table read at an index that is cut from a float, and interpolated.
kernel void lookup(global float *out, global const float *table, global const float *in) {
  size_t i = get_global_id(0);
  float at = sqrt(in[i]) * 62.0f;
  int cell = (int)at;
  float part = at - cell;
  out[i] = table[cell] * (1.0f - part) + table[cell + 1] * part;
}
