// Compacts the values over a threshold, reserving output space once per work-group.
__kernel void group_compact(__global int *kept, volatile __global int *total, __global const int *values, int threshold)
{
    __local int group_count;
    __local int group_base;
    const bool leader = get_local_id(0) == 0;
    if (leader)
        group_count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int v = values[get_global_id(0)];
    int rank = -1;
    if (v > threshold)
        rank = atomic_inc(&group_count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (leader)
        group_base = atomic_add(total, group_count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (rank >= 0)
        kept[group_base + rank] = v;
}
