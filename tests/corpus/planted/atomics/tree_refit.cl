// Sums a binary tree from the leaves up: the second child to reach a node computes it and goes on.
__kernel void tree_refit(volatile __global int *weight, volatile __global int *visits, __global int *finisher, __global const int *leaves) {
    const int leaf = get_global_id(0);
    int node = get_global_size(0) + leaf;
    atomic_xchg(&weight[node], leaves[leaf]);
    while (node > 1) {
        node >>= 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(&visits[node]) == 0)
            return;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        int l = atomic_or(&weight[2 * node], 0);
        int r = atomic_or(&weight[2 * node + 1], 0);
        atomic_xchg(&weight[node], l + r);
        finisher[node] = leaf;
    }
}
