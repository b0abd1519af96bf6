/* A barrier, local memory of both kinds, constants with a pointer, a maths call and a refusal. */
constant int weights[4] = {1, 10, 100, 1000};
constant int *constant last = &weights[3];

kernel void mirror(global float *out, global const float *in, local float *row, float scale)
{
    local int first;
    int me = get_local_id(0);
    row[me] = exp2(in[get_global_id(0)]); /* the text "* /" must not end a comment */
    if (me == 0) {
        first = *last;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = row[get_local_size(0) - 1 - me] * scale + weights[me % 4] + first;
}

kernel void refused(global int *out)
{
    __asm__("nop");
}
