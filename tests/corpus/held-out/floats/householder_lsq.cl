// Batched 12x5 least squares by Householder QR; the sixth column is the right-hand side.
#define M 12
#define N 5
#define AT(r, c) a[(r) * (N + 1) + (c)]
__kernel void householder_lsq(__global const float *mats, __global float *sol, __global float *resid)
{
    int id = get_global_id(0);
    float a[M * (N + 1)], diag[N], x[N];
    for (int i = 0; i < M * (N + 1); i++)
        a[i] = mats[id * M * (N + 1) + i];
    for (int k = 0; k < N; k++) {
        float norm2 = 0.0f;
        for (int i = k; i < M; i++)
            norm2 += AT(i, k) * AT(i, k);
        diag[k] = -copysign(sqrt(norm2), AT(k, k));
        float beta = 1.0f / (norm2 - AT(k, k) * diag[k]);
        AT(k, k) -= diag[k];
        for (int j = k + 1; j <= N; j++) {
            float s = 0.0f;
            for (int i = k; i < M; i++)
                s += AT(i, k) * AT(i, j);
            for (int i = k; i < M; i++)
                AT(i, j) -= beta * s * AT(i, k);
        }
    }
    for (int k = N - 1; k >= 0; k--) {
        float rhs = AT(k, N);
        for (int j = k + 1; j < N; j++)
            rhs -= AT(k, j) * x[j];
        x[k] = rhs / diag[k];
        sol[id * N + k] = x[k];
    }
    float e = 0.0f;
    for (int i = N; i < M; i++)
        e = hypot(e, AT(i, N));
    resid[id] = e;
}
