// sign() keeps the sign of -0.
kernel void sign_of_negative_zero(global float *out, global const float *in)
{
    size_t me = get_global_id(0);
    out[me] = sign(in[me]);
}
