// Vertex normals: face normals are summed by compare-and-swap in local memory, then in global.
#define VERTS 32
#define FLOAT_ADD(name, space) \
    void name(volatile space uint *p, float v) \
    { \
        uint old = atomic_or(p, 0u); \
        uint assumed; \
        do { \
            assumed = old; \
            old = atomic_cmpxchg(p, assumed, as_uint(as_float(assumed) + v)); \
        } while (old != assumed); \
    }
FLOAT_ADD(add_local, __local)
FLOAT_ADD(add_global, __global)

__kernel void normals_local_accum(__global const uint *tris, __global const float4 *verts, __global float *normals)
{
    __local uint acc[3 * VERTS];
    for (int i = get_local_id(0); i < 3 * VERTS; i += get_local_size(0))
        acc[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    __global const uint *t = tris + 3 * get_global_id(0);
    float4 n = cross(verts[t[1]] - verts[t[0]], verts[t[2]] - verts[t[0]]);
    for (int c = 0; c < 3; c++) {
        add_local(&acc[3 * t[c]], n.x);
        add_local(&acc[3 * t[c] + 1], n.y);
        add_local(&acc[3 * t[c] + 2], n.z);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = get_local_id(0); j < 3 * VERTS; j += get_local_size(0))
        add_global((volatile __global uint *)normals + j, as_float(acc[j]));
}
