// Persistent work-groups pull tiles from a queue, transform them, and record which group did each.
__kernel void tile_queue(__global int *out, __global const int *in, volatile __global int *next_tile, __global int *done_by, int tiles) {
    __local int current;
    const int lid = get_local_id(0);
    const int width = get_local_size(0);
    for (;;) {
        if (lid == 0)
            current = atomic_inc(next_tile);
        barrier(CLK_LOCAL_MEM_FENCE);
        const int tile = current;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tile >= tiles)
            break;
        const int at = tile * width + lid;
        out[at] = 3 * in[at] + in[tile * width + (width - 1 - lid)];
        if (lid == 0)
            done_by[tile] = get_group_id(0);
    }
}
