// Marching squares: appends the line segments of an iso-contour.
#define PITCH 33
constant float2 corner[4] = {(float2)(0, 0), (float2)(1, 0), (float2)(1, 1), (float2)(0, 1)};
__kernel void contour_segments(__global const float *field, __global float4 *segments, __global uint *count, float iso)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    __global const float *c = field + y * PITCH + x;
    float v[4] = {c[0], c[1], c[PITCH + 1], c[PITCH]};
    float2 cut[4];
    int n = 0;
    for (int a = 0; a < 4; a++) {
        int b = (a + 1) & 3;
        if ((v[a] > iso) != (v[b] > iso)) {
            float t = (iso - v[a]) / (v[b] - v[a]);
            cut[n++] = (float2)(x, y) + corner[a] + t * (corner[b] - corner[a]);
        }
    }
    if (n == 0)
        return;
    uint first = atomic_add(count, n / 2);
    for (int s = 0; s < n / 2; s++)
        segments[first + s] = (float4)(cut[2 * s], cut[2 * s + 1]);
}
