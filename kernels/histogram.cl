// A histogram of bytes. Each group counts in local memory, then adds its counts to `bins`, which
// starts as zeros.

#define BINS 32

kernel void histogram(global uint *bins, global const uchar *data, uint count)
{
    local uint counts[BINS];
    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
        counts[bin] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        atomic_inc(&counts[data[i] / (256 / BINS)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
        atomic_add(&bins[bin], counts[bin]);
    }
}
