// Integrates chaotic double pendulums with Heun's method and gives their final state and energy.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__constant double g = 9.81;
static double4 rates(double4 s) {
    double c;
    double sn = sincos(s.x - s.y, &c);
    double f1 = -s.w * s.w * sn - 2.0 * g * sin(s.x);
    double f2 = s.z * s.z * sn - g * sin(s.y);
    double det = 2.0 - c * c;
    return (double4)(s.z, s.w, (f1 - c * f2) / det, (2.0 * f2 - c * f1) / det);
}
__kernel void double_pendulum(__global double4 *state, __global double *energy, double dt, int steps) {
    size_t id = get_global_id(0);
    double4 s = state[id];
    for (int i = 0; i < steps; ++i) {
        double4 k1 = rates(s);
        double4 k2 = rates(s + dt * k1);
        s += 0.5 * dt * (k1 + k2);
    }
    double kinetic = s.z * s.z + 0.5 * s.w * s.w + s.z * s.w * cos(s.x - s.y);
    state[id] = s;
    energy[id] = kinetic - g * (2.0 * cos(s.x) + cos(s.y));
}
