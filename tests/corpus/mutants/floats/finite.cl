// Has no infinity or NaN, so it is right under the options that promise none. x is from 1 to 2.
kernel void finite(global float2 *out, global const float *in) {
  int i = get_global_id(0);
  float x = in[i], best = FLT_MAX;
  for (int k = 0; k < 4; k++) best = fmin(best, in[(i + k) % 16]);
  out[i] = (float2)(best, fmin(1.0f, x / 1.5f));
}
