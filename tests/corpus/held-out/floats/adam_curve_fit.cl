// Fits a*exp(-b*t) to 24 noisy samples with the Adam optimiser.
#define POINTS 24
kernel void adam_curve_fit(global const float *noise, global const float2 *truth, global float2 *fit, int epochs, float rate)
{
    const int id = get_global_id(0);
    float y[POINTS];
    for (int k = 0; k < POINTS; k++)
        y[k] = truth[id].x * exp(-truth[id].y * 0.1f * k) + noise[id * POINTS + k];
    float2 w = (float2)(0.2f, 0.2f);
    float2 m = 0.0f;
    float2 v = 0.0f;
    for (int e = 1; e <= epochs; e++) {
        float2 grad = 0.0f;
        for (int k = 0; k < POINTS; k++) {
            float t = 0.1f * k;
            float decay = exp(-w.y * t);
            float miss = w.x * decay - y[k];
            grad += miss * decay * (float2)(1.0f, -w.x * t);
        }
        m = 0.9f * m + 0.1f * grad;
        v = 0.999f * v + 0.001f * grad * grad;
        float2 mhat = m / (1.0f - pown(0.9f, e));
        float2 vhat = v / (1.0f - pown(0.999f, e));
        w -= rate * mhat / (sqrt(vhat) + 1e-8f);
    }
    fit[id] = w;
}
