// Sums squares in one launch: the last group to arrive adds up the partial sums and signs the result.
#define WG 64
kernel void last_block_reduce(global int *result, volatile global int *partials, volatile global uint *arrived, global const int *data) {
    local int acc[WG];
    uint lid = get_local_id(0);
    uint groups = get_num_groups(0);
    int4 v = vload4(get_global_id(0), data);
    int4 sq = v * v;
    acc[lid] = sq.x + sq.y + sq.z + sq.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = WG / 2; s > 0; s /= 2) {
        if (lid < s)
            acc[lid] += acc[lid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0) {
        atomic_xchg(&partials[get_group_id(0)], acc[0]);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(arrived) == groups - 1) {
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            int sum = 0;
            for (uint g = 0; g < groups; g++)
                sum += atomic_add(&partials[g], 0);
            result[0] = sum;
            result[1] = get_group_id(0);
        }
    }
}
