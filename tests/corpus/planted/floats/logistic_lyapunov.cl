// Estimates the Lyapunov exponent of the logistic map, over periodic and chaotic growth rates.
#define STEP(r, x) ((r) * (x) * (1.0f - (x)))
kernel void logistic_lyapunov(global float *exponent, global float *last, global const float *growth, int warmup, int steps) {
    int id = get_global_id(0);
    float r = growth[id];
    float x = 0.3f;
    for (int i = 0; i < warmup; i++)
        x = STEP(r, x);
    float acc = 0.0f;
    for (int n = 0; n < steps; n++) {
        float gain = fabs(r * (1.0f - 2.0f * x));
        acc += log(gain + 1e-6f);
        x = STEP(r, x);
    }
    exponent[id] = acc / steps;
    last[id] = x;
}
