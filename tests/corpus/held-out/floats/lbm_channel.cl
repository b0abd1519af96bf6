// D2Q9 lattice Boltzmann flow between two walls, one driven channel cross-section to a group.
#define NY 32
constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float wt[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

kernel void lbm_channel(global const float *force, global float *speed, global float *density, float omega, int steps)
{
    local float post[9][NY];
    int y = get_local_id(0);
    float g = force[get_group_id(0)];
    float f[9];
    float rho = 1.0f;
    float2 u = 0.0f;
    for (int q = 0; q < 9; q++)
        f[q] = wt[q];
    for (int t = 0; t < steps; t++) {
        for (int q = 0; q < 9; q++) {
            float cu = 3.0f * (cx[q] * u.x + cy[q] * u.y);
            float eq = wt[q] * rho * (1.0f + cu + 0.5f * cu * cu - 1.5f * dot(u, u));
            post[q][y] = f[q] + omega * (eq - f[q]) + 3.0f * wt[q] * cx[q] * g;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        rho = 0.0f;
        u = 0.0f;
        for (int q = 0; q < 9; q++) {
            int from = y - cy[q];
            f[q] = (from < 0 || from >= NY) ? post[opposite[q]][y] : post[q][from];
            rho += f[q];
            u += f[q] * (float2)(cx[q], cy[q]);
        }
        u /= rho;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    speed[get_global_id(0)] = u.x;
    density[get_global_id(0)] = rho;
}
