// Assigns points to their nearest centre and accumulates the clusters with local, then global, float atomics.
#define K 8
#define DEFINE_ADD(name, space) \
    void name(volatile space float *p, float v) { \
        union { uint u; float f; } old, sum; \
        uint seen = 0; \
        do { \
            old.u = seen; \
            sum.f = old.f + v; \
            seen = atomic_cmpxchg((volatile space uint *)p, old.u, sum.u); \
        } while (seen != old.u); \
    }
DEFINE_ADD(add_local, __local)
DEFINE_ADD(add_global, __global)
__kernel void kmeans_accumulate(__global float *sums, __global int *members, __global const float2 *points, __constant float2 *centres) {
    __local float part[2 * K];
    int lid = get_local_id(0);
    if (lid < 2 * K)
        part[lid] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float2 p = points[get_global_id(0)];
    int best = 0;
    for (int c = 1; c < K; c++)
        if (distance(p, centres[c]) < distance(p, centres[best]))
            best = c;
    add_local(&part[2 * best], p.x);
    add_local(&part[2 * best + 1], p.y);
    atomic_inc(&members[best]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 2 * K)
        add_global(&sums[lid], part[lid]);
}
