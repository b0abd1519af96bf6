// An image turned and filtered by the sampler.
kernel void turn_image(write_only image2d_t out, read_only image2d_t in, float angle) {
  const sampler_t how = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 p = convert_float2(at) / 32.0f - 0.5f;
  float2 q = (float2)(p.x * cos(angle) - p.y * sin(angle), p.x * sin(angle) + p.y * cos(angle));
  write_imagef(out, at, read_imagef(in, how, q + 0.5f));
}
