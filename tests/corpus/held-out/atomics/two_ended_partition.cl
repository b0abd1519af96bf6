// Quicksort partition step: small keys fill the output from the front, the rest from the back.
__kernel void two_ended_partition(__global const int *keys, __global int *out, __global int *ends, int n, int pivot)
{
    __local int counts[2];
    __local int bases[2];
    int gid = get_global_id(0);
    int lid = get_local_id(0);
    if (lid < 2)
        counts[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int key = gid < n ? keys[gid] : 0;
    int side = key >= pivot;
    int rank = 0;
    if (gid < n)
        rank = atomic_inc(&counts[side]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 2)
        bases[lid] = atomic_add(&ends[lid], counts[lid]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (gid < n) {
        int pos = bases[side] + rank;
        out[side ? n - 1 - pos : pos] = key;
    }
}
