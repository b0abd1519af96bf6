// _rtp rounds towards positive infinity.
kernel void rounded_up(global long *out, global const float *in)
{
    size_t me = get_global_id(0);
    out[me] = convert_long_rtp(in[me]);
}
