// Chua's double-scroll circuit (chaotic) by Heun's method: final state and RMS voltage.
#define ALPHA 15.6f
#define BETA 28.0f
#define M0 (-1.143f)
#define M1 (-0.714f)
static inline float3 slope(float3 s)
{
    float diode = M1 * s.x + 0.5f * (M0 - M1) * (fabs(s.x + 1.0f) - fabs(s.x - 1.0f));
    return (float3)(ALPHA * (s.y - s.x - diode), s.x - s.y + s.z, -BETA * s.y);
}

__kernel void chua_circuit(__global const float4 *start, __global float4 *state, __global float *rms, float h, int steps)
{
    int id = get_global_id(0);
    float3 s = start[id].xyz * (float3)(1.0f, 0.1f, 1.0f);
    float power = 0.0f;
    for (int n = 0; n < steps; n++) {
        float3 k1 = slope(s);
        float3 k2 = slope(s + h * k1);
        s += 0.5f * h * (k1 + k2);
        power += s.x * s.x;
    }
    state[id] = (float4)(s, 0.0f);
    rms[id] = sqrt(power / steps);
}
