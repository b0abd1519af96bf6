// Computes all-pairs gravitational accelerations, with tiles of bodies in local memory.
inline float3 pull(float4 me, float4 other, float eps2) {
    float3 r = other.xyz - me.xyz;
    float inv = rsqrt(dot(r, r) + eps2);
    return r * (other.w * inv * inv * inv);
}
__kernel void nbody_tiled(__global float4 *accel, __global const float4 *bodies, __local float4 *tile, float softening) {
    const uint lid = get_local_id(0);
    const uint size = get_local_size(0);
    const float4 me = bodies[get_global_id(0)];
    float3 a = (float3)(0.0f);
    for (uint t = 0; t < get_num_groups(0); t++) {
        tile[lid] = bodies[t * size + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint j = 0; j < size; j++)
            a += pull(me, tile[j], softening);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accel[get_global_id(0)] = (float4)(a, 0.0f);
}
