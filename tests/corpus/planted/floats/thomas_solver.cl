// Solves interleaved tridiagonal systems of 64 unknowns with the Thomas algorithm.
#define N 64
#define IDX(i) ((i) * stride + sys)
__kernel void thomas_solver(__global float *x, __global const float *lower, __global const float *diag,
                            __global const float *upper, __global const float *rhs) {
    const int sys = get_global_id(0);
    const int stride = get_global_size(0);
    float c[N], d[N];
    c[0] = upper[IDX(0)] / diag[IDX(0)];
    d[0] = rhs[IDX(0)] / diag[IDX(0)];
    for (int i = 1; i < N; i++) {
        float m = 1.0f / (diag[IDX(i)] - lower[IDX(i)] * c[i - 1]);
        c[i] = upper[IDX(i)] * m;
        d[i] = (rhs[IDX(i)] - lower[IDX(i)] * d[i - 1]) * m;
    }
    float next = d[N - 1];
    x[IDX(N - 1)] = next;
    for (int j = N - 2; j >= 0; j--) {
        next = d[j] - c[j] * next;
        x[IDX(j)] = next;
    }
}
