// A negative number times zero is -0, unless the program is built with -cl-no-signed-zeros.
kernel void negative_zero(global float *out, global const float *in)
{
    size_t me = get_global_id(0);
    out[me] = in[me] * 0.0f;
}
