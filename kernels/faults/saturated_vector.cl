// No sum here reaches UINT_MAX, so none saturates.
kernel void saturated_vector(global uint4 *out, global const uint4 *in)
{
    size_t me = get_global_id(0);
    out[me] = mad_sat(in[me], (uint4)(1), (uint4)(1));
}
