// Linear prediction of windowed audio frames: autocorrelation and Levinson-Durbin recursion.
#define FRAME 128
#define ORDER 10
static void autocorrelate(const float *s, float *r)
{
    for (int lag = 0; lag <= ORDER; lag++) {
        float sum = 0.0f;
        for (int n = lag; n < FRAME; n++)
            sum = mad(s[n], s[n - lag], sum);
        r[lag] = sum;
    }
}

__kernel void levinson_lpc(__global const float *audio, __global float *coeffs, __global float *residual, int hop)
{
    int f = get_global_id(0);
    float s[FRAME], r[ORDER + 1], a[ORDER + 1], old[ORDER + 1];
    for (int n = 0; n < FRAME; n++)
        s[n] = (audio[f * hop + n + 1] + 0.8f * audio[f * hop + n]) * (0.54f - 0.46f * cospi(2.0f * n / (FRAME - 1)));
    autocorrelate(s, r);
    float err = r[0];
    for (int m = 1; m <= ORDER; m++) {
        float acc = r[m];
        for (int j = 1; j < m; j++) {
            acc -= a[j] * r[m - j];
            old[j] = a[j];
        }
        float k = acc / err;
        for (int j = 1; j < m; j++)
            a[j] = old[j] - k * old[m - j];
        a[m] = k;
        err *= 1.0f - k * k;
    }
    for (int j = 0; j < ORDER; j++)
        coeffs[f * ORDER + j] = a[j + 1];
    residual[f] = err;
}
