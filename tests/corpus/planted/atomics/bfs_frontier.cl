// Expands one BFS frontier: claims unvisited neighbours, notes their parents and queues them.
#define DEGREE 6
#define UNSEEN (-1)
__kernel void bfs_frontier(volatile __global int *level, __global int *parent, __global int *next_frontier,
                           volatile __global int *next_size, __global const int *frontier,
                           __global const int *adjacency, int depth) {
    int u = frontier[get_global_id(0)];
    for (int e = 0; e < DEGREE; e++) {
        int v = adjacency[u * DEGREE + e];
        if (atomic_cmpxchg(&level[v], UNSEEN, depth + 1) == UNSEEN) {
            parent[v] = u;
            int slot = atomic_inc(next_size);
            next_frontier[slot] = v;
        }
    }
}
