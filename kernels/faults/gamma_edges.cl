// tgamma() is within 16 ULPs, and minus infinity at -0; lgamma() of an infinity is positive.
kernel void gamma_edges(global float2 *out, global const float2 *in)
{
    size_t me = get_global_id(0);
    out[me] = (float2)(tgamma(in[me].x), lgamma(in[me].y));
}
