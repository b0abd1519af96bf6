// Reads and writes of images that the specification defines. `again` is the image `in`.
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void images(read_only image2d_t in, write_only image2d_t out, write_only image2d_t again) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 texel = read_imagef(in, nearest, at);
  texel += read_imagef(in, nearest, convert_float2(at) + 0.5f);
  write_imagef(out, at, texel);
}
