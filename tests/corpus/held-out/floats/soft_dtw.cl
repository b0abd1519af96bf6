// Soft dynamic time warping distance from a query to each stored series.
#define LEN 40
#define FAR 1e6f
static inline float softmin3(float a, float b, float c, float gamma)
{
    float m = fmin(a, fmin(b, c));
    float z = native_exp((m - a) / gamma) + native_exp((m - b) / gamma) + native_exp((m - c) / gamma);
    return m - gamma * native_log(z);
}

__kernel void soft_dtw(__global const float *series, __constant float *query, __global float *dist, float gamma)
{
    __global const float *s = series + get_global_id(0) * LEN;
    float row[LEN + 1];
    for (int j = 0; j <= LEN; j++)
        row[j] = j ? FAR : 0.0f;
    for (int i = 0; i < LEN; i++) {
        float corner = row[0];
        row[0] = FAR;
        for (int j = 1; j <= LEN; j++) {
            float d = s[i] - query[j - 1];
            float above = row[j];
            row[j] = d * d + softmin3(corner, above, row[j - 1], gamma);
            corner = above;
        }
    }
    dist[get_global_id(0)] = row[LEN];
}
