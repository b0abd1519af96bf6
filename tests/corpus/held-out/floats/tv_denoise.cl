// Chambolle's total-variation denoising of independent 16x16 tiles.
#define T 16
__kernel void tv_denoise(__global const float *noisy, __global float *clean, float weight, int iters)
{
    __local float2 dual[T][T];
    __local float img[T][T];
    int x = get_local_id(0);
    int y = get_local_id(1);
    int at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    const float tau = 0.125f;
    dual[y][x] = (float2)(0.0f);
    for (int it = 0; it < iters; it++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float div = dual[y][x].x + dual[y][x].y;
        if (x > 0)
            div -= dual[y][x - 1].x;
        if (y > 0)
            div -= dual[y - 1][x].y;
        img[y][x] = noisy[at] - div;
        barrier(CLK_LOCAL_MEM_FENCE);
        float2 g;
        g.x = img[y][min(x + 1, T - 1)] - img[y][x];
        g.y = img[min(y + 1, T - 1)][x] - img[y][x];
        dual[y][x] = (dual[y][x] - tau * g) / (1.0f + tau / weight * length(g));
    }
    clean[at] = img[y][x];
}
