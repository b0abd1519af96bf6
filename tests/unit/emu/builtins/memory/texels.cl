// Reads texel i of a one-row image into `colors` and writes the colour that was there to `to`, with
// the function that suits the channel type. Past the row, it reads the border and writes nothing.
kernel void exchange(global uint4 *colors, read_only image2d_t from, write_only image2d_t to)
{
    const sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), 0);
    int type = get_image_channel_data_type(from);
    bool inside = at.x < get_image_width(to);
    uint4 color = colors[at.x];
    if (type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 || type == CLK_SIGNED_INT32) {
        colors[at.x] = as_uint4(read_imagei(from, bordered, at));
        if (inside) {
            write_imagei(to, at, as_int4(color));
        }
    } else if (type == CLK_UNSIGNED_INT8 || type == CLK_UNSIGNED_INT16 ||
               type == CLK_UNSIGNED_INT32) {
        colors[at.x] = read_imageui(from, bordered, at);
        if (inside) {
            write_imageui(to, at, color);
        }
    } else {
        colors[at.x] = as_uint4(read_imagef(from, bordered, at));
        if (inside) {
            write_imagef(to, at, as_float4(color));
        }
    }
}
