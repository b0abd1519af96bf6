// Integers cut from floats that lie at or near whole numbers.
kernel void quantise(global int *level, global uchar *grey, global const int *in) {
  size_t i = get_global_id(0);
  level[i] = (int)(log((float)(1 << (in[i] & 15))) / log(2.0f)) + 3;
  grey[i] = convert_uchar_sat_rte(pow(in[i] / 255.0f, 2.2f) * 255.0f);
}
