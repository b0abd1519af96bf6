// Gives the sorted eigenvalues of a symmetric 5x5 matrix per work-item, by cyclic Jacobi rotations.
#define N 5
static void turn(float *u, float *v, float c, float s) {
    float old = *u;
    *u = c * old - s * *v;
    *v = s * old + c * *v;
}
__kernel void jacobi_eigen(__global float *eigen, __global const float *entries, int sweeps) {
    __global const float *src = entries + get_global_id(0) * N * N;
    float a[N][N];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = 0.5f * (src[i * N + j] + src[j * N + i]);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int p = 0; p < N - 1; p++) {
            for (int q = p + 1; q < N; q++) {
                if (fabs(a[p][q]) < 1e-8f)
                    continue;
                float theta = (a[q][q] - a[p][p]) / (2.0f * a[p][q]);
                float t = copysign(1.0f, theta) / (fabs(theta) + hypot(theta, 1.0f));
                float c = rsqrt(t * t + 1.0f);
                for (int k = 0; k < N; k++)
                    turn(&a[k][p], &a[k][q], c, t * c);
                for (int k = 0; k < N; k++)
                    turn(&a[p][k], &a[q][k], c, t * c);
            }
        }
    }
    float d[N];
    for (int i = 0; i < N; i++) {
        int at = i;
        for (; at > 0 && d[at - 1] > a[i][i]; at--)
            d[at] = d[at - 1];
        d[at] = a[i][i];
    }
    for (int i = 0; i < N; i++)
        eigen[get_global_id(0) * N + i] = d[i];
}
