// sinpi() of a whole number is a zero with its sign, and cospi() halfway between two is +0.
kernel void half_turns(global float2 *out, global const float2 *in)
{
    size_t me = get_global_id(0);
    out[me] = (float2)(sinpi(in[me].x), cospi(in[me].y));
}
