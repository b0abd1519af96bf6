// Agents on a torus each claim a neighbouring cell, trying the next direction if it is taken.
#define W 32
constant char dx[8] = {1, 1, 0, -1, -1, -1, 0, 1};
constant char dy[8] = {0, 1, 1, 1, 0, -1, -1, -1};
__kernel void ants_claim_cells(__global const uchar *wish, __global int *grid, __global int2 *position, __global int *blocked)
{
    int ant = get_global_id(0);
    int2 home = (int2)(ant % 16, ant / 16) * 2;
    int2 result = home;
    for (int turn = 0; turn < 3; turn++) {
        int dir = (wish[ant] + turn) & 7;
        int2 to = (home + (int2)(dx[dir], dy[dir])) & (W - 1);
        if (atomic_cmpxchg(&grid[to.y * W + to.x], -1, ant) == -1) {
            result = to;
            break;
        }
        atomic_inc(blocked);
    }
    position[ant] = result;
}
