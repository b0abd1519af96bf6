// sign() gives +0 for +0, and -0 for -0.
kernel void sign_of_zero(global float *out, global const float *in)
{
    size_t me = get_global_id(0);
    out[me] = sign(in[me]);
}
