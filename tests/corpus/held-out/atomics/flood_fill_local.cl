// Breadth-first flood fill of 16x16 maze tiles from the centre, with a queue in local memory.
#define SIDE 16
#define CENTRE (8 * SIDE + 8)
constant int2 moves[4] = {(int2)(1, 0), (int2)(-1, 0), (int2)(0, 1), (int2)(0, -1)};
kernel void flood_fill_local(global const uchar *wall, global int *dist, global int *visit_order, global int *reached)
{
    local int level[SIDE * SIDE];
    local int queue[SIDE * SIDE];
    local int tail;
    int me = get_local_id(1) * SIDE + get_local_id(0);
    int base = get_group_id(0) * SIDE * SIDE;
    level[me] = me == CENTRE ? 0 : -1;
    if (me == 0) {
        queue[0] = CENTRE;
        tail = 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int head = 0;
    for (int d = 1;; d++) {
        int end = tail;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (head == end)
            break;
        if (head + me < end) {
            int cell = queue[head + me];
            for (int k = 0; k < 4; k++) {
                int2 p = (int2)(cell % SIDE, cell / SIDE) + moves[k];
                if (any(p < 0) || any(p >= SIDE))
                    continue;
                int to = p.y * SIDE + p.x;
                if (wall[base + to] > 1 && atomic_cmpxchg(&level[to], -1, d) == -1)
                    queue[atomic_inc(&tail)] = to;
            }
        }
        head = end;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    dist[base + me] = level[me];
    if (me < head)
        visit_order[base + me] = queue[me];
    if (me == 0)
        reached[get_group_id(0)] = head;
}
