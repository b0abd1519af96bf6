// Filters an image at finite coordinates, with a sampler and a function that suit it.
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
kernel void sample(global float4 *out, read_only image2d_t picture) {
  int i = get_global_id(0);
  float2 at = (float2)(i * 0.25f + 1.0f, 2.5f);
  out[i] = read_imagef(picture, linear, at);
}
