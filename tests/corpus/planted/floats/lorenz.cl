// Follows the chaotic Lorenz system with the midpoint method and gives the end point and the mean height.
#define SIGMA 10.0f
#define RHO 28.0f
#define BETA (8.0f / 3.0f)
float3 flow(float3 p) {
    float3 d;
    d.x = SIGMA * (p.y - p.x);
    d.y = p.x * (RHO - p.z) - p.y;
    d.z = p.x * p.y - BETA * p.z;
    return d;
}
__kernel void lorenz(__global float4 *points, __global float *mean_z, float dt, int steps) {
    int id = get_global_id(0);
    float3 p = points[id].xyz;
    float total = 0.0f;
    for (int n = 0; n < steps; n++) {
        float3 mid = p + 0.5f * dt * flow(p);
        p += dt * flow(mid);
        total += p.z;
    }
    points[id] = (float4)(p, 1.0f);
    mean_z[id] = total / steps;
}
