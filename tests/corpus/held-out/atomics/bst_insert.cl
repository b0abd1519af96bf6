// Lock-free insertion into a binary search tree rooted at key 0, with parents and depths.
#define NIL (-1)
kernel void bst_insert(global const int *keys, volatile global int *child, global int *parent, global int *depth)
{
    const int me = get_global_id(0);
    if (me == 0)
        return;
    int node = 0;
    int level = 1;
    for (;;) {
        int right = keys[me] >= keys[node];
        int found = atomic_cmpxchg(&child[2 * node + right], NIL, me);
        if (found == NIL)
            break;
        node = found;
        level++;
    }
    parent[me] = node;
    depth[me] = level;
}
