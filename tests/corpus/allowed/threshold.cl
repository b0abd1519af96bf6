// Thresholds that decide a store. The first lies within rounding of every value.
kernel void threshold(global int *above, global float *kept, global const float *in) {
  size_t i = get_global_id(0);
  float s = sin(in[i]), c = cos(in[i]);
  if (s * s + c * c > 1.0f) above[i] = 7;
  if (s > 0.25f) kept[i] = c * 1.5f;
}
