// Sums first and second moments of 2-D points; each group's leader merges under a spin lock.
#define WG 64
#define LOAD(p) atomic_or((p), 0)
__kernel void locked_covariance(__global const float2 *pts, volatile __global int *lock, volatile __global int *moments,
                                __global int *order, volatile __global int *merged)
{
    __local float part[5][WG];
    int lid = get_local_id(0);
    float2 p = pts[get_global_id(0)];
    part[0][lid] = p.x;
    part[1][lid] = p.y;
    part[2][lid] = p.x * p.x;
    part[3][lid] = p.x * p.y;
    part[4][lid] = p.y * p.y;
    for (int s = WG / 2; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 5 && lid < s; k++)
            part[k][lid] += part[k][lid + s];
    }
    if (lid == 0) {
        while (atomic_cmpxchg(lock, 0, 1) != 0)
            ;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        for (int k = 0; k < 5; k++) {
            float sum = as_float(LOAD(&moments[k])) + part[k][0];
            atomic_xchg(&moments[k], as_int(sum));
        }
        order[atomic_inc(merged)] = get_group_id(0);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(lock, 0);
    }
}
