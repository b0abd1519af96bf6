// Runs each audio channel through three biquad sections in transposed direct form II.
#define SECTIONS 3
typedef struct {
    float b0, b1, b2, a1, a2;
} Biquad;
static float tick(__constant Biquad *q, float2 *z, float x) {
    float y = q->b0 * x + z->x;
    z->x = q->b1 * x - q->a1 * y + z->y;
    z->y = q->b2 * x - q->a2 * y;
    return y;
}
__kernel void biquad_cascade(__global float *out, __global const float *in, __constant Biquad *coef, int samples) {
    int ch = get_global_id(0);
    float2 state[SECTIONS];
    for (int s = 0; s < SECTIONS; s++)
        state[s] = (float2)(0.0f);
    for (int n = 0; n < samples; n++) {
        float v = in[ch * samples + n];
        for (int k = 0; k < SECTIONS; k++)
            v = tick(&coef[k], &state[k], v);
        out[ch * samples + n] = v;
    }
}
