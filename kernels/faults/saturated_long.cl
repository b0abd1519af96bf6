// mad_sat() must stop at LONG_MAX where the sum is larger.
kernel void saturated_long(global long *out, global const long *in)
{
    size_t me = get_global_id(0);
    out[me] = mad_sat(in[me], 1L, 1L);
}
