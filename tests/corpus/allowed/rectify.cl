// Rectified values, some of them zeros of either sign.
kernel void rectify(global float4 *out, global const float *in, global const int *mask) {
  size_t i = get_global_id(0);
  float x = in[i] * mask[i];
  out[i] = (float4)(fmax(x, 0.0f), max(0.0f, x), fmin(x, 0.0f), clamp(x, 0.0f, 0.5f));
}
