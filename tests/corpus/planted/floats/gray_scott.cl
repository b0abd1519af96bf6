// Runs Gray-Scott reaction and diffusion on one periodic 16x16 patch per work-group.
#define W 16
#define WRAP(i) ((i) & (W - 1))
__kernel void gray_scott(__global float2 *field, float feed, float kill, int steps) {
    __local float2 patch[W][W];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    const float2 diffusion = (float2)(0.16f, 0.08f);
    float2 c = field[at];
    for (int s = 0; s < steps; s++) {
        patch[y][x] = c;
        barrier(CLK_LOCAL_MEM_FENCE);
        float2 lap = patch[y][WRAP(x - 1)] + patch[y][WRAP(x + 1)];
        lap += patch[WRAP(y - 1)][x] + patch[WRAP(y + 1)][x];
        lap -= 4.0f * c;
        barrier(CLK_LOCAL_MEM_FENCE);
        float reaction = c.x * c.y * c.y;
        float2 source = (float2)(feed * (1.0f - c.x) - reaction, reaction - (feed + kill) * c.y);
        c += diffusion * lap + source;
    }
    field[at] = c;
}
