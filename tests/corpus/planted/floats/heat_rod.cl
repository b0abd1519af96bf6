// Diffuses heat along one insulated rod per work-group, with two buffers in local memory.
#define CELLS 64
kernel void heat_rod(global float *temp, float alpha, int steps) {
    local float rod[2][CELLS];
    int i = get_local_id(0);
    int west = max(i - 1, 0);
    int east = min(i + 1, CELLS - 1);
    int cur = 0;
    rod[0][i] = temp[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 0; s < steps; s++) {
        float centre = rod[cur][i];
        float lap = rod[cur][west] - 2.0f * centre + rod[cur][east];
        rod[1 - cur][i] = centre + alpha * lap;
        cur = 1 - cur;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    temp[get_global_id(0)] = rod[cur][i];
}
