// An infinite component counts as 1 and the others as 0. One NaN makes all NaNs.
kernel void normalized_edges(global float4 *out, global const float4 *in)
{
    size_t me = get_global_id(0);
    out[me] = normalize(in[me]);
}
