// One-dimensional FDTD of a Gaussian pulse in a lossy layered dielectric, one line to a group.
#define CELLS 64
#define COURANT 0.5f
__kernel void fdtd_line(__global const float *eps, __global float *ez_out, __global float *probe, int steps)
{
    __local float ez[CELLS];
    __local float hy[CELLS];
    const int i = get_local_id(0);
    const float cb = COURANT / eps[get_global_id(0)];
    float dose = 0.0f;
    ez[i] = 0.0f;
    hy[i] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int t = 0; t < steps; ++t) {
        if (i < CELLS - 1)
            hy[i] += COURANT * (ez[i + 1] - ez[i]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i > 0)
            ez[i] = 0.999f * ez[i] + cb * (hy[i] - hy[i - 1]);
        if (i == 10 && t < 80) {
            float u = (t - 40.0f) / 12.0f;
            ez[i] += exp(-u * u);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        dose += ez[i] * ez[i];
    }
    ez_out[get_global_id(0)] = ez[i];
    if (i == 48)
        probe[get_group_id(0)] = dose;
}
