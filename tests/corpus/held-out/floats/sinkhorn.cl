// Entropic optimal transport between two sets of 32 points by Sinkhorn scaling: cost of each row.
#define N 32
__kernel void sinkhorn(__global const float2 *xs, __global const float2 *ys, __global float *cost, float reg, int iters)
{
    __local float K[N][N + 1];
    __local float u[N];
    __local float v[N];
    const int i = get_local_id(0);
    const int base = get_group_id(0) * N;
    for (int j = 0; j < N; j++)
        K[i][j] = exp(-distance(xs[base + i], ys[base + j]) / reg);
    v[i] = 1.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int it = 0; it < iters; it++) {
        float row = 0.0f;
        for (int j = 0; j < N; j++)
            row += K[i][j] * v[j];
        u[i] = 1.0f / (N * row);
        barrier(CLK_LOCAL_MEM_FENCE);
        float col = 0.0f;
        for (int j = 0; j < N; j++)
            col += K[j][i] * u[j];
        v[i] = 1.0f / (N * col);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float c = 0.0f;
    for (int j = 0; j < N; j++)
        c += u[i] * K[i][j] * v[j] * distance(xs[base + i], ys[base + j]);
    cost[base + i] = c;
}
