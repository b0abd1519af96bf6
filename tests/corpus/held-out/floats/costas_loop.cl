// Costas loop that recovers the carrier of a noisy BPSK signal: frequency estimate and lock quality.
#define KP 0.08f
#define KI 0.002f
static float wrap(float a)
{
    if (a > M_PI_F)
        a -= 2.0f * M_PI_F;
    else if (a < -M_PI_F)
        a += 2.0f * M_PI_F;
    return a;
}

__kernel void costas_loop(__global const float *offset, __global const float2 *noise, __global const char *bits,
                          __global float *freq_out, __global float *lock, int n)
{
    int ch = get_global_id(0);
    float carrier = 0.5f;
    float phase = 0.0f;
    float freq = 0.0f;
    float quality = 0.0f;
    for (int t = 0; t < n; t++) {
        float symbol = bits[t >> 3] ? 1.0f : -1.0f;
        float2 rx = symbol * (float2)(cos(carrier), sin(carrier)) + noise[ch + t];
        float2 lo = (float2)(cos(phase), sin(phase));
        float in_phase = rx.x * lo.x + rx.y * lo.y;
        float quadrature = rx.y * lo.x - rx.x * lo.y;
        float err = in_phase * quadrature;
        freq += KI * err;
        phase = wrap(phase + freq + KP * err);
        carrier = wrap(carrier + offset[ch]);
        quality += 0.01f * (in_phase * in_phase - quadrature * quadrature - quality);
    }
    freq_out[ch] = freq;
    lock[ch] = quality;
}
