// Each of 4 work-items moves vectors through every address space, at addresses that only suit their
// components. `out` has four rows of 65.
kernel void vectors(global short *out, global const short *in, constant short *table)
{
    size_t i = get_global_id(0);
    local short shared[17];
    short own[17];

    vstore3(vload3(i, in + 1), i, out + 1);

    vstore4(vload4(i, table + 1), i, shared + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore2(vload2(i, shared + 1), i, out + 66);

    vstore16(vload16(i, in + 1), 0, own + 1);
    vstore16((short16)(vload8(0, own + 1), vload8(1, own + 1)), i, out + 131);

    const short *anywhere = i % 2 ? (const short *)in : (const short *)shared;
    vstore4(vload4(i, anywhere + 1), i, (short *)out + 196);
}

// Eight halves for each value: the four modes from float, then from double.
kernel void round_to_half(global half *out, global const float *floats, global const double *doubles)
{
    size_t i = get_global_id(0);
    vstore_half_rte(floats[i], 8 * i, out);
    vstore_half_rtz(floats[i], 8 * i + 1, out);
    vstore_half_rtp(floats[i], 8 * i + 2, out);
    vstore_half_rtn(floats[i], 8 * i + 3, out);
    vstore_half(doubles[i], 8 * i + 4, out);
    vstore_half_rtz(doubles[i], 8 * i + 5, out);
    vstore_half_rtp(doubles[i], 8 * i + 6, out);
    vstore_half_rtn(doubles[i], 8 * i + 7, out);
}

// For 2 work-items.
kernel void half_vectors(global half *out, global float *floats, global const half *in)
{
    size_t i = get_global_id(0);
    vstore_half3_rtp(vload_half3(i, in) + 0x1p-12f, i, out);
    vstorea_half3_rtn(convert_double3(vloada_half3(i, in)) - 0x1p-40, i, out + 8);
    vstorea_half2(vloada_half2(i, in), i, out + 16);
    floats[i] = vload_half(7 - i, in);
}

// One group gathers 21 3-vectors with a stride, and scatters them backwards with another.
kernel void copies(global int3 *out, global char *bytes, global const int3 *in)
{
    local int3 gathered[21], reversed[21];
    local char few[3];
    prefetch(in, 42);
    event_t event = async_work_group_strided_copy(gathered, in, 21, 2, 0);
    event = async_work_group_copy(few, bytes, 3, event);
    wait_group_events(1, &event);
    for (size_t i = get_local_linear_id(); i < 21; i += get_local_size(0) * get_local_size(1)) {
        ((local int4 *)reversed)[20 - i] = ((local int4 *)gathered)[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    event_t events[2] = {async_work_group_strided_copy(out, reversed, 21, 3, 0),
                         async_work_group_copy(bytes + 4, few, 3, 0)};
    wait_group_events(2, events);
}

typedef struct {
    int value;
} Box;

int spaces_of(Box *box)
{
    return to_global(box)    ? 100 + to_global(box)->value
           : to_local(box)   ? 200 + (*to_local(box)).value
           : to_private(box) ? 300 + to_private(box)[0].value
                             : -1;
}

// For 3 work-items in one group.
kernel void spaces(global int2 *out, global Box *in)
{
    local Box shared;
    Box own = {3};
    size_t i = get_global_id(0);
    if (i == 1) {
        shared.value = 2;
    }
    Box *box = i == 0 ? (Box *)in : i == 1 ? (Box *)&shared : (Box *)&own;
    out[i] = (int2)(spaces_of(box), i < 2 ? get_fence(box) : 0);
}
