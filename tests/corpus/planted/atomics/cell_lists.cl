// Threads particles into one linked list per grid cell with atomic exchange.
#define GRID 8
#define CELL_SHIFT 5
inline int cell_of(uint2 p) {
    uint2 c = p >> CELL_SHIFT;
    return c.y * GRID + c.x;
}
__kernel void cell_lists(volatile __global int *head, __global int *next, __global const uint2 *pos)
{
    int me = get_global_id(0);
    int cell = cell_of(pos[me]);
    int old = atomic_xchg(&head[cell], me);
    next[me] = old;
}
