// Finds the dominant eigenpair of a positive 4x4 matrix per work-item by power iteration.
typedef struct {
    float4 r[4];
} Mat4;
inline float4 apply(const Mat4 *m, float4 v) {
    return (float4)(dot(m->r[0], v), dot(m->r[1], v), dot(m->r[2], v), dot(m->r[3], v));
}
__kernel void power_iteration(__global float *value, __global float4 *vector, __global const float4 *rows, int iters) {
    int id = get_global_id(0);
    Mat4 m;
    for (int i = 0; i < 4; i++)
        m.r[i] = rows[4 * id + i];
    float4 v = (float4)(0.5f);
    for (int k = 0; k < iters; k++)
        v = normalize(apply(&m, v));
    value[id] = dot(v, apply(&m, v));
    vector[id] = v;
}
