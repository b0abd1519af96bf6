// Unstable counting sort of each tile by the top four bits, with a local scan of the counts.
#define BUCKETS 16
__kernel void bucket_rank_sort(__global const uchar *keys, __global uchar *sorted, __global ushort *origin)
{
    __local uint count[BUCKETS];
    __local uint start[BUCKETS];
    const uint lid = get_local_id(0);
    const uint tile = get_group_id(0) * get_local_size(0);
    const uchar key = keys[tile + lid];
    const uint b = key >> 4;
    if (lid < BUCKETS)
        count[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint rank = atomic_inc(count + b);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < BUCKETS) {
        uint sum = 0;
        for (uint k = 0; k < lid; k++)
            sum += count[k];
        start[lid] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint to = tile + start[b] + rank;
    sorted[to] = key;
    origin[to] = tile + lid;
}
