// Pops one node per work-item off a lock-free free list, and stores a square in it.
int pop(volatile __global int *top, __global const int *links, int end) {
    int node = atomic_add(top, 0);
    while (node < end) {
        int seen = atomic_cmpxchg(top, node, links[node]);
        if (seen == node)
            return node;
        node = seen;
    }
    return -1;
}
__kernel void freelist_pop(volatile __global int *top, __global int *got, __global int *storage, __global const int *links, int end) {
    int id = get_global_id(0);
    int mine = pop(top, links, end);
    got[id] = mine;
    if (mine >= 0)
        storage[mine] = id * id + 1;
}
