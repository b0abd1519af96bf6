/* One of each kind of thing that a kernel can do. Every output is free of the order of atomics. */
global uint launches = 5;
constant float weights[3] = {0.1f, 0.2f, 0.7f};
constant float *constant last_weight = &weights[2];

typedef struct {
    float gain;
    char shift;
} setting;

static int collatz(uint n)
{
    int steps = 0;
again:
    if (n > 1) {
        n = n & 1 ? 3 * n + 1 : n / 2;
        steps++;
        goto again;
    }
    return steps;
}

kernel void everything(global ulong *out, global uint *counters, local float *shared, setting set,
                       read_only image2d_t image, sampler_t sampler)
{
    local short signs[64];
    size_t id = get_global_id(0), own = get_local_id(0);
    global ulong *mine = out + 12 * id;
    float x = 0.37f * id - 9.1f;
    int table[7] __attribute__((aligned(256)));
    for (int i = 0; i < 7; i++) {
        table[i] = (i - 3) * (int)id << set.shift;
    }
    shared[own] = x * set.gain + weights[id % 3];
    signs[own] = (char)(id * 37);
    barrier(CLK_LOCAL_MEM_FENCE);

    size_t next = (own + 1) % get_local_size(0);
    ushort narrow;
    vstore_half(x, 0, (private half *)&narrow);
    mine[0] = as_uint(shared[next] * *last_weight + x);
    mine[1] = signs[next] / table[id % 7] + (uintptr_t)table % 256;
    mine[2] = as_uint(sin(x) + pow(fabs(x), 1.7f));
    mine[3] = as_ulong(exp((double)x) * x + atan2((double)x, 3.0));
    mine[4] = convert_uchar_sat(x * 20) + ((ulong)(int)(x * 1e9f) << 8);
    mine[5] = mul_hi((long)id * -0x123456789abcL, 0x7654321fedcba987L) ^ rotate((uint)id, 29u);
    mine[6] = narrow + ((ulong)collatz(id) << 16);
    mine[7] = sub_group_scan_inclusive_add((int)id) + sub_group_shuffle_xor((int)id, 3) * 65536;
    mine[8] = as_uint(read_imagef(image, sampler, (float2)(x / 7, id / 40.0f)).y);
    mine[9] = work_group_reduce_max(signs[own]);
    mine[10] = (to_local((float *)shared) != 0) + 2 * (to_private((int *)table) != 0);
    mine[11] = get_num_groups(0) * get_image_width(image) + launches;
    atomic_add(&counters[id % 2], id);
    atomic_max((global int *)&counters[2], table[0] + 50);
    if (id == 70) {
        printf("%s %d %.3f %v2hhx\n", "item", (int)id, x, (uchar2)(id, 255));
    }
}
