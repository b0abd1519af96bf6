// American put on a Cox-Ross-Rubinstein tree, one option to a work-group.
__kernel void binomial_put(__global const float *spot, __global const float *strike, __global const float *vol,
                           __global float *price, __local float *v, float rate, float years)
{
    int j = get_local_id(0);
    int opt = get_group_id(0);
    int steps = get_local_size(0) - 1;
    float dt = years / steps;
    float jump = vol[opt] * sqrt(dt);
    float up = exp(jump);
    float growth = exp(rate * dt);
    float p = (growth - 1.0f / up) / (up - 1.0f / up);
    v[j] = fmax(strike[opt] - spot[opt] * exp(jump * (2 * j - steps)), 0.0f);
    for (int level = steps - 1; level >= 0; level--) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float next = 0.0f;
        if (j <= level) {
            float hold = (p * v[j + 1] + (1.0f - p) * v[j]) / growth;
            float exercise = strike[opt] - spot[opt] * exp(jump * (2 * j - level));
            next = fmax(hold, exercise);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        v[j] = next;
    }
    if (j == 0)
        price[opt] = v[0];
}
