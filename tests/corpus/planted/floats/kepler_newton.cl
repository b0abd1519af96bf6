// Solves Kepler's equation by Newton's method and gives the position in the orbit's plane.
#define MAX_ITER 40
__kernel void kepler_newton(__global float2 *pos, __global const float *mean_anomaly, __global const float *ecc)
{
    const size_t i = get_global_id(0);
    const float M = mean_anomaly[i];
    const float e = ecc[i];
    float E = M_PI_F;
    for (int n = 0; n < MAX_ITER; n++)
    {
        float f = E - e * sin(E) - M;
        float delta = f / (1.0f - e * cos(E));
        E -= delta;
        if (fabs(delta) < 1e-5f)
            break;
    }
    float minor = sqrt(1.0f - e * e);
    pos[i] = (float2)(cos(E) - e, minor * sin(E));
}
