// An image shrunk by the nearest texel, at coordinates on the edges of texels.
kernel void shrink_image(global float4 *out, read_only image2d_t in) {
  const sampler_t how = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int x = get_global_id(0), y = get_global_id(1);
  out[y * 24 + x] = read_imagef(in, how, (float2)(x / 24.0f, (y + 0.3f) / 24.0f)) * 0.9f;
}
