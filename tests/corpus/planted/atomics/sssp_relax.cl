// Does one in-place Bellman-Ford pass over the edges, flagging the vertices that improved.
__kernel void sssp_relax(volatile __global uint *dist, volatile __global uint *changed, volatile __global uint *updates,
                         __global const uint2 *ends, __global const uint *weight)
{
    const size_t e = get_global_id(0);
    const uint from = ends[e].s0;
    const uint to = ends[e].s1;
    const uint offer = atomic_add(&dist[from], 0u) + weight[e];
    const uint old = atomic_min(&dist[to], offer);
    if (offer < old)
    {
        atomic_or(&changed[to], 1u);
        atomic_inc(updates);
    }
}
