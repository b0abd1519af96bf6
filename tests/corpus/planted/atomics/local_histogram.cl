// Builds a 64-bin histogram in local memory and merges it into the global one.
#define BINS 64
__kernel void local_histogram(__global uint *hist, __global const uchar *pixels, uint n) {
    __local uint bins[BINS];
    const uint lid = get_local_id(0);
    if (lid < BINS)
        bins[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&bins[pixels[i] >> 2]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < BINS && bins[lid] != 0)
        atomic_add(&hist[lid], bins[lid]);
}
