// A subnormal float is not normal, though the same value as a double is.
kernel void subnormal_class(global float *out, global const float *in)
{
    size_t me = get_global_id(0);
    out[me] = isnormal(in[me]);
}
