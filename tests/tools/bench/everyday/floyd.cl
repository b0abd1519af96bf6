kernel void floyd(global uint *d, uint n, uint k)
{
    int x = get_global_id(0), y = get_global_id(1);
    uint via = d[y * n + k] + d[k * n + x];
    if (via < d[y * n + x])
        d[y * n + x] = via;
}