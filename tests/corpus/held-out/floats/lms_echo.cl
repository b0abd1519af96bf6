// Normalised LMS echo canceller: each work-item identifies one 8-tap echo path.
#define TAPS 8
__kernel void lms_echo(__global const float *x, __global const float *noise, __global const float *path,
                       __global float *weights, __global float *mse, int n, float mu)
{
    const int ch = get_global_id(0);
    float w[TAPS] = {0.0f};
    float total = 0.0f;
    for (int t = 0; t < n; t++) {
        __global const float *win = x + ch + t;
        float err = noise[ch + t];
        float energy = 1e-3f;
        for (int k = 0; k < TAPS; k++) {
            err += (path[ch * TAPS + k] - w[k]) * win[k];
            energy += win[k] * win[k];
        }
        float gain = mu * err / energy;
        for (int k = 0; k < TAPS; k++)
            w[k] += gain * win[k];
        total += err * err;
    }
    for (int k = 0; k < TAPS; k++)
        weights[ch * TAPS + k] = w[k];
    mse[ch] = total / n;
}
