// Damped multiplicative Holt-Winters smoothing with a twelve-month forecast.
#define SEASON 12
__kernel void holt_winters(__global const float *sales, __global float *forecast, __global float *sse, int months, float4 gains)
{
    int id = get_global_id(0);
    int stride = get_global_size(0);
    float season[SEASON];
    float level = sales[id];
    float trend = 0.0f;
    float errors = 0.0f;
    for (int m = 0; m < SEASON; m++)
        season[m] = 1.0f;
    for (int t = 1; t < months; t++) {
        float y = sales[t * stride + id];
        float s = season[t % SEASON];
        float expected = level + gains.w * trend;
        float fresh = gains.x * y / s + (1.0f - gains.x) * expected;
        errors += pown(y - expected * s, 2);
        trend = gains.y * (fresh - level) + (1.0f - gains.y) * gains.w * trend;
        season[t % SEASON] = gains.z * y / fresh + (1.0f - gains.z) * s;
        level = fresh;
    }
    for (int m = 0; m < SEASON; m++) {
        trend *= gains.w;
        level += trend;
        forecast[id * SEASON + m] = level * season[(months + m) % SEASON];
    }
    sse[id] = errors;
}
