// An optimiser turns the two shifts into a funnel shift.
kernel void rotation_idiom(global uint *out, global const uint *in)
{
    size_t me = get_global_id(0);
    out[me] = in[me] << 1 | in[me] >> 31;
}
