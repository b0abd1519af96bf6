// Integrates Van der Pol oscillators with the adaptive Bogacki-Shampine method, and counts the steps.
#define MAX_TRIES 2000
inline float2 vdp(float2 y, float mu) {
    return (float2)(y.y, mu * (1.0f - y.x * y.x) * y.y - y.x);
}
__kernel void adaptive_vdp(__global float2 *state, __global int *taken, __global const float *mu, float t_end, float tol) {
    const int id = get_global_id(0);
    const float m = mu[id];
    float2 y = state[id];
    float remaining = t_end;
    float h = 0.01f;
    int accepted = 0;
    for (int tries = 0; tries < MAX_TRIES && remaining > 0.0f; tries++) {
        h = fmin(h, remaining);
        float2 k1 = vdp(y, m);
        float2 k2 = vdp(y + 0.5f * h * k1, m);
        float2 k3 = vdp(y + 0.75f * h * k2, m);
        float2 trial = y + h * (2.0f * k1 + 3.0f * k2 + 4.0f * k3) / 9.0f;
        float2 k4 = vdp(trial, m);
        float err = h * length(-5.0f * k1 + 6.0f * k2 + 8.0f * k3 - 9.0f * k4) / 72.0f;
        if (err <= tol) {
            y = trial;
            remaining -= h;
            accepted++;
        }
        h *= clamp(0.9f * cbrt(tol / (err + 1e-12f)), 0.2f, 4.0f);
    }
    state[id] = y;
    taken[id] = accepted;
}
