// A saturating conversion turns a NaN into 0, for an unsigned type too.
kernel void saturated_unsigned(global uint *out, global const float *in)
{
    size_t me = get_global_id(0);
    out[me] = convert_uint_sat(in[me]);
}
