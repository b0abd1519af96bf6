// passes: inline tidy image_formats
// Only the first image's format is fixed.
kernel void k(read_only image2d_t a, read_only image2d_t b, global int *out) {
  *out = get_image_channel_order(a) ^ get_image_channel_order(b);
}
