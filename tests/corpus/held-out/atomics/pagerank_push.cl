// One push iteration of PageRank, with a compare-and-swap float addition.
#define MAX_DEGREE 6
static inline void add_float(volatile __global float *addr, float val)
{
    union {
        unsigned int u;
        float f;
    } seen, want;
    unsigned int got = 0;
    do {
        seen.u = got;
        want.f = seen.f + val;
        got = atomic_cmpxchg((volatile __global unsigned int *)addr, seen.u, want.u);
    } while (got != seen.u);
}

__kernel void pagerank_push(__global const int *links, __global const int *degree, __global const float *rank,
                            __global float *next, float damping)
{
    int v = get_global_id(0);
    float share = damping * rank[v] / degree[v];
    for (int e = 0; e < degree[v]; e++)
        add_float(next + links[v * MAX_DEGREE + e], share);
}
