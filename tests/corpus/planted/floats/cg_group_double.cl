// Solves a shifted 1-D Poisson problem per work-group by cooperative conjugate gradients, in double.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define N 64
typedef double real;
real group_sum(__local real *tmp, real v) {
    int i = get_local_id(0);
    tmp[i] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = N / 2; s > 0; s >>= 1) {
        if (i < s)
            tmp[i] += tmp[i + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    real total = tmp[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}
__kernel void cg_group_double(__global real *x, __global real *residual, __global const real *rhs, real shift, int iters) {
    __local real tmp[N];
    __local real dir[N];
    int i = get_local_id(0);
    real u = 0.0;
    real r = rhs[get_global_id(0)];
    real p = r;
    real rho = group_sum(tmp, r * r);
    for (int k = 0; k < iters; k++) {
        dir[i] = p;
        barrier(CLK_LOCAL_MEM_FENCE);
        real q = (2.0 + shift) * p;
        if (i > 0)
            q -= dir[i - 1];
        if (i < N - 1)
            q -= dir[i + 1];
        real alpha = rho / group_sum(tmp, p * q);
        u += alpha * p;
        r -= alpha * q;
        real rho_new = group_sum(tmp, r * r);
        p = r + (rho_new / rho) * p;
        rho = rho_new;
    }
    x[get_global_id(0)] = u;
    if (i == 0)
        residual[get_group_id(0)] = sqrt(rho);
}
