kernel void every(int scalar, ulong top, float special, float3 vector, short4 spread, item fields,
                  item bytes, item file, global TYPE *fill, global short *random,
                  global float *range, global item *structs, global int *zeros,
                  global int *values, global int2 *elements, global float *npy,
                  global uchar *raw, global uchar *hex, global int *same, global int *part,
                  global int *absent, global void *typed, global int *unset,
                  global int *spans, global uchar *bitmap, local int *room,
                  read_only image2d_t picture, read_only image3d_t pitched, sampler_t how)
{
    fill[1] = scalar * stride();
}
