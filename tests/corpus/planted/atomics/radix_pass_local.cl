// Sorts each group's keys by one 4-bit digit with an unstable counting sort in local memory.
#define RADIX 16
#define WG 128
__kernel void radix_pass_local(__global uint *sorted, __global uint *digit_start, __global const uint *keys, uint shift) {
    __local uint tally[RADIX];
    __local uint start[RADIX];
    __local uint staged[WG];
    uint lid = get_local_id(0);
    if (lid < RADIX)
        tally[lid] = 0;
    staged[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint key = keys[get_global_id(0)];
    uint digit = (key >> shift) & (RADIX - 1);
    uint rank = atomic_inc(&tally[digit]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < RADIX) {
        uint sum = 0;
        for (uint d = 0; d < lid; d++)
            sum += tally[d];
        start[lid] = sum;
        digit_start[get_group_id(0) * RADIX + lid] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    staged[start[digit] + rank] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    sorted[get_global_id(0)] = staged[lid];
}
