// A saturating conversion turns a NaN into 0.
kernel void saturated_nan(global int *out, global const float *in)
{
    size_t me = get_global_id(0);
    out[me] = convert_int_sat(in[me]);
}
