// The sum of each group's part of `in`, by a tree in local memory. The local size is a power of
// two.

kernel void reduce(global int *sums, global const int *in, uint count, local int *partial)
{
    uint item = get_local_id(0);
    partial[item] = get_global_id(0) < count ? in[get_global_id(0)] : 0;
    for (uint active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active) {
            partial[item] += partial[item + active];
        }
    }
    if (item == 0) {
        sums[get_group_id(0)] = partial[0];
    }
}
