// Dam break in a walled channel: shallow-water equations with Rusanov fluxes.
#define CELLS 64
#define G 9.81f
static float2 flux(float2 q)
{
    return (float2)(q.y, q.y * q.y / q.x + 0.5f * G * q.x * q.x);
}

static float2 rusanov(float2 l, float2 r)
{
    float wave = fmax(fabs(l.y / l.x) + sqrt(G * l.x), fabs(r.y / r.x) + sqrt(G * r.x));
    return 0.5f * (flux(l) + flux(r) - wave * (r - l));
}

__kernel void shallow_water(__global const float *left, __global float *depth, __global float *flow, float ratio, int steps)
{
    __local float2 cell[CELLS];
    const int i = get_local_id(0);
    float2 q = (float2)(i < CELLS / 2 ? left[get_group_id(0)] : 1.0f, 0.0f);
    for (int n = 0; n < steps; n++) {
        cell[i] = q;
        barrier(CLK_LOCAL_MEM_FENCE);
        float2 wall = (float2)(q.x, -q.y);
        float2 west = i > 0 ? cell[i - 1] : wall;
        float2 east = i < CELLS - 1 ? cell[i + 1] : wall;
        q -= ratio * (rusanov(q, east) - rusanov(west, q));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    depth[get_global_id(0)] = q.x;
    flow[get_global_id(0)] = q.y;
}
