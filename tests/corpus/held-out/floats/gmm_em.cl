// Expectation-maximisation of a two-component Gaussian mixture on sliding windows.
float2 density(float x, float2 mean, float2 var)
{
    float2 d = x - mean;
    return exp(-0.5f * d * d / var) * rsqrt(2.0f * M_PI_F * var);
}

kernel void gmm_em(global const float *data, global float4 *model, global float2 *mixing, int n, int rounds)
{
    int id = get_global_id(0);
    global const float *x = data + 5 * id;
    float2 mean = (float2)(-1.0f, 1.0f);
    float2 var = 1.0f;
    float2 prior = 0.5f;
    for (int r = 0; r < rounds; r++) {
        float2 s0 = 0.0f;
        float2 s1 = 0.0f;
        float2 s2 = 0.0f;
        for (int i = 0; i < n; i++) {
            float2 resp = prior * density(x[i], mean, var);
            resp /= resp.x + resp.y;
            s0 += resp;
            s1 += resp * x[i];
            s2 += resp * x[i] * x[i];
        }
        mean = s1 / s0;
        var = fmax(s2 / s0 - mean * mean, 1e-2f);
        prior = s0 / (float)n;
    }
    model[id] = (float4)(mean, var);
    mixing[id] = prior;
}
