// Every image here has one float channel.

kernel void sample(global float *out, global const float4 *coords, sampler_t sampler,
                   read_only image1d_t line, read_only image1d_array_t lines,
                   read_only image2d_t plane, read_only image2d_array_t planes,
                   read_only image3d_t volume)
{
    float4 at = coords[get_global_id(0)];
    out += 5 * get_global_id(0);
    out[0] = read_imagef(line, sampler, at.x).x;
    out[1] = read_imagef(lines, sampler, at.xw).x;
    out[2] = read_imagef(plane, sampler, at.xy).x;
    out[3] = read_imagef(planes, sampler, at.xywz).x;
    out[4] = read_imagef(volume, sampler, at).x;
}

#if __OPENCL_C_VERSION__ >= 200
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Adds 1000 to each texel, from a range that starts at (-1, -1, -1) and overhangs every image.
kernel void update(global int *sizes, read_write image1d_buffer_t line,
                   read_write image1d_array_t lines, read_write image2d_array_t planes,
                   read_write image3d_t volume)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0) - 1;
    if (at.y == 0 && at.z == 0) {
        write_imagef(line, at.x, read_imagef(line, at.x) + 1000);
    }
    if (at.z == 0) {
        write_imageh(lines, at.xy, read_imageh(lines, at.xy) + (half)1000);
    }
    write_imagef(planes, at, read_imagef(planes, at) + 1000);
    write_imagef(volume, at, read_imagef(volume, at) + 1000);
    if (all(at.xyz == 0)) {
        vstore4(get_image_dim(volume), 0, sizes);
        vstore2(get_image_dim(planes), 2, sizes);
        sizes[6] = get_image_array_size(planes);
        sizes[7] = get_image_array_size(lines);
        sizes[8] = get_image_width(line);
        sizes[9] = get_image_height(planes) * get_image_depth(volume);
        sizes[10] = get_image_channel_order(lines) == CLK_R;
    }
}

#endif
