typedef struct {
    char tag;
    long big;
    float weights[3];
} Settings;

kernel void receive(global long *out, char c, ushort s, ulong l, float f, double d, int3 v,
                    Settings read, Settings changed, constant int *table, local int *slots,
                    global int *absent)
{
    int id = get_global_id(0);
    changed.weights[id] += 100;
    slots[id] = table[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    c += id;
    long values[] = {c, s, l, f, d, v.x + v.y + v.z, read.tag + read.big, read.weights[id],
                     changed.weights[0], slots[2 - id], !absent};
    for (int i = 0; i < 11; i++) {
        out[11 * id + i] = values[i];
    }
}

/* 29 numbers for each work-item: the dimensions, and seven for each of four. */
kernel void locate(global uint *out)
{
    size_t linear = 0;
    for (int d = 2; d >= 0; d--) {
        linear = linear * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    }
    out += 29 * linear;
    *out++ = get_work_dim();
    for (uint d = 0; d < 4; d++) {
        *out++ = get_global_id(d);
        *out++ = get_global_size(d);
        *out++ = get_global_offset(d);
        *out++ = get_local_id(d);
        *out++ = get_local_size(d);
        *out++ = get_group_id(d);
        *out++ = get_num_groups(d);
    }
}

kernel void print(int n)
{
    printf("%d %u %hhd %ld %.2f %s %v2hld %v2hlf\n", n, n, (char)n, n * 0x100000000L, n / 4.0f, "ok",
           (int2)(n, 1), (float2)(0.5f, n));
}
