// Real-space Ewald potential of point charges in a periodic box, tiled through local memory.
#define TILE 64
#define BOX 2.0f
__kernel void ewald_potential(__global const float4 *atoms, __global const float4 *probes, __global float *phi,
                              int count, float kappa, float cutoff)
{
    __local float4 cache[TILE];
    const int lid = get_local_id(0);
    const float3 here = probes[get_global_id(0)].xyz;
    float sum = 0.0f;
    for (int first = 0; first < count; first += TILE) {
        const int n = min(TILE, count - first);
        if (lid < n)
            cache[lid] = atoms[first + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < n; j++) {
            float3 d = cache[j].xyz - here;
            d -= BOX * rint(d / BOX);
            float r2 = dot(d, d) + 1e-4f;
            if (r2 < cutoff * cutoff) {
                float inv = native_rsqrt(r2);
                sum += cache[j].w * erfc(kappa * r2 * inv) * inv;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    phi[get_global_id(0)] = sum;
}
