// Lorenz-96 weather model (chaotic) on a ring of 32 sites to a group, by third-order Runge-Kutta.
#define SITES 32
#define RING(k) ring[(k) & (SITES - 1)]
float tendency(__local float *ring, int i, float value, float forcing)
{
    ring[i] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    float d = (RING(i + 1) - RING(i - 2)) * RING(i - 1) - value + forcing;
    barrier(CLK_LOCAL_MEM_FENCE);
    return d;
}

__kernel void lorenz96_ring(__global const float *x0, __global float *x_end, __global float *energy, float forcing, float dt, int steps)
{
    __local float ring[SITES];
    int i = get_local_id(0);
    float x = x0[get_global_id(0)];
    float e = 0.0f;
    for (int n = 0; n < steps; n++) {
        float a = x + dt * tendency(ring, i, x, forcing);
        float b = 0.75f * x + 0.25f * (a + dt * tendency(ring, i, a, forcing));
        x = (x + 2.0f * (b + dt * tendency(ring, i, b, forcing))) / 3.0f;
        e += 0.5f * x * x;
    }
    x_end[get_global_id(0)] = x;
    energy[get_global_id(0)] = e / steps;
}
