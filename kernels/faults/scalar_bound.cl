// The scalar stands for every component.
kernel void scalar_bound(global uint4 *out, global const uint4 *in, uint least)
{
    size_t me = get_global_id(0);
    out[me] = max(in[me], least);
}
