// A step of a shortest-path search. How often a node is queued depends on the order.
kernel void relax_edges(global int *distance, global int *queue, global int *count,
                        global const int *to, global const int *cost) {
  for (int e = get_global_id(0) * 4; e < get_global_id(0) * 4 + 4; e++)
    if (atomic_min(&distance[to[e]], cost[e]) > cost[e]) queue[atomic_inc(count)] = to[e] + 1;
}
