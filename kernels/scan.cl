// The exclusive prefix sums of `in`, by one group that takes a block of it at a time.

// Leaves the inclusive prefix sums of the group's values in `sums`, for all to read.
void scan_block(local uint *sums, uint value)
{
    uint item = get_local_id(0);
    sums[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < get_local_size(0); distance *= 2) {
        uint earlier = item >= distance ? sums[item - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

kernel void scan(global uint *out, global const uint *in, uint count, local uint *sums)
{
    uint item = get_local_id(0), items = get_local_size(0), carry = 0;
    for (uint first = 0; first < count; first += items) {
        uint i = first + item, value = i < count ? in[i] : 0;
        scan_block(sums, value);
        if (i < count) {
            out[i] = carry + sums[item] - value;
        }
        carry += sums[items - 1];
        barrier(CLK_LOCAL_MEM_FENCE); // before the next block overwrites the total
    }
}
