// Matches a bipartite graph greedily: each edge claims both ends, and gives the first back if the second is taken.
#define FREE (-1)
bool claim(volatile __global int *slot, int partner) {
    return atomic_cmpxchg(slot, FREE, partner) == FREE;
}
__kernel void greedy_matching(volatile __global int *mate, __global uchar *matched, volatile __global int *pairs, __global const int *left, __global const int *right) {
    int e = get_global_id(0);
    int u = left[e];
    int v = right[e];
    if (!claim(&mate[u], v))
        return;
    if (claim(&mate[v], u)) {
        matched[e] = 1;
        atomic_inc(pairs);
    } else {
        atomic_xchg(&mate[u], FREE);
    }
}
