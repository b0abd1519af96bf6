// Gives the running mean, the sample variance and the extremes of each series by Welford's method.
typedef struct {
    float mean;
    float variance;
    float lo;
    float hi;
} Stats;
__kernel void welford_stats(__global Stats *stats, __global const float *series, uint len) {
    __global const float *x = series + get_global_id(0) * len;
    Stats s = {0.0f, 0.0f, FLT_MAX, -FLT_MAX};
    float m2 = 0.0f;
    for (uint n = 0; n < len; n++) {
        float delta = x[n] - s.mean;
        s.mean += delta / (float)(n + 1);
        m2 += delta * (x[n] - s.mean);
        s.lo = fmin(s.lo, x[n]);
        s.hi = fmax(s.hi, x[n]);
    }
    s.variance = m2 / (float)(len - 1);
    stats[get_global_id(0)] = s;
}
