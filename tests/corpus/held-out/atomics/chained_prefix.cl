// Single-pass inclusive scan: groups take tiles by ticket and wait for the previous tile's total.
#define TILE 64
kernel void chained_prefix(global const int *data, global int *prefix, global int *ticket,
                           volatile global int *carry, global int *tile_owner)
{
    local int buf[TILE];
    local int tile;
    local int incoming;
    int lid = get_local_id(0);
    if (lid == 0)
        tile = atomic_inc(ticket);
    barrier(CLK_LOCAL_MEM_FENCE);
    buf[lid] = data[tile * TILE + lid];
    for (int d = 1; d < TILE; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = lid >= d ? buf[lid - d] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        buf[lid] += left;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid == 0) {
        int before = tile == 0 ? 0 : -1;
        while (before < 0)
            before = atomic_add(&carry[tile], 0);
        atomic_xchg(&carry[tile + 1], before + buf[TILE - 1]);
        incoming = before;
        tile_owner[tile] = get_group_id(0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    prefix[tile * TILE + lid] = incoming + buf[lid];
}
