// Integrates damped pendulums with the classical Runge-Kutta method.
#define G_OVER_L 9.81f
float2 slope(float2 s, float c) {
    return (float2)(s.y, -G_OVER_L * sin(s.x) - c * s.y);
}
__kernel void rk4_pendulum(__global float2 *state, __global const float *damping, float dt, int steps) {
    int id = get_global_id(0);
    float2 s = state[id];
    float c = damping[id];
    for (int i = 0; i < steps; i++) {
        float2 k1 = slope(s, c);
        float2 k2 = slope(s + 0.5f * dt * k1, c);
        float2 k3 = slope(s + 0.5f * dt * k2, c);
        float2 k4 = slope(s + dt * k3, c);
        s += dt / 6.0f * (k1 + 2.0f * k2 + 2.0f * k3 + k4);
    }
    state[id] = s;
}
