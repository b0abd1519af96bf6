#include "gain.h"
kernel void shade(global float *out, global const int *table, global uchar *sparse,
                  global int *half_set, read_only image2d_t picture, sampler_t how,
                  local float *room, float2 bias)
{
    int i = get_global_id(0);
    out[i] = GAIN * read_imagef(picture, how, (int2)(i, 1)).x + table[SHIFT + i] + bias.y;
}
