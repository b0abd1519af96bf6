// Solves one symmetric tridiagonal system of 16 unknowns per work-item by conjugate gradients.
#define N 16
static float inner(const float *u, const float *v) {
    float s = 0.0f;
    for (int i = 0; i < N; i++)
        s += u[i] * v[i];
    return s;
}
__kernel void cg_tridiag(__global float *x, __global const float *b, __global const float *diag, int iters) {
    const int base = get_global_id(0) * N;
    float sol[N], r[N], p[N], ap[N];
    for (int i = 0; i < N; i++) {
        sol[i] = 0.0f;
        r[i] = b[base + i];
        p[i] = r[i];
    }
    float rr = inner(r, r);
    for (int it = 0; it < iters && rr > 1e-12f; it++) {
        for (int i = 0; i < N; i++) {
            float left = i > 0 ? p[i - 1] : 0.0f;
            float right = i < N - 1 ? p[i + 1] : 0.0f;
            ap[i] = diag[base + i] * p[i] - left - right;
        }
        float alpha = rr / inner(p, ap);
        for (int i = 0; i < N; i++) {
            sol[i] += alpha * p[i];
            r[i] -= alpha * ap[i];
        }
        float next = inner(r, r);
        float beta = next / rr;
        for (int i = 0; i < N; i++)
            p[i] = r[i] + beta * p[i];
        rr = next;
    }
    for (int i = 0; i < N; i++)
        x[base + i] = sol[i];
}
