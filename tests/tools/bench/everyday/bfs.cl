kernel void bfs(global const int *edges, global const int *level, global int *parent, int now)
{
    int v = get_global_id(0);
    if (level[v] == now)
        for (int e = 6 * v; e < 6 * v + 6; e++) {
            int u = edges[e];
            if (level[u] > now)
                atomic_max(parent + u, v);
        }
}