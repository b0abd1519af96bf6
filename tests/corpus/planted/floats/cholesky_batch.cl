// Forms A = S S^T + ridge I for one 8x8 matrix per work-item and gives its Cholesky factor.
#define DIM 8
#define AT(m, r, c) m[(r) * DIM + (c)]
kernel void cholesky_batch(global float *factor, global const float *samples, float ridge) {
    global const float *S = samples + get_global_id(0) * DIM * DIM;
    float a[DIM * DIM];
    for (int i = 0; i < DIM; i++) {
        for (int j = 0; j < DIM; j++) {
            float g = i == j ? ridge : 0.0f;
            for (int m = 0; m < DIM; m++)
                g = mad(AT(S, i, m), AT(S, j, m), g);
            AT(a, i, j) = j <= i ? g : 0.0f;
        }
    }
    for (int j = 0; j < DIM; j++) {
        float d = AT(a, j, j);
        for (int p = 0; p < j; p++)
            d -= AT(a, j, p) * AT(a, j, p);
        d = sqrt(d);
        AT(a, j, j) = d;
        for (int i = j + 1; i < DIM; i++) {
            float v = AT(a, i, j);
            for (int k = 0; k < j; k++)
                v -= AT(a, i, k) * AT(a, j, k);
            AT(a, i, j) = v / d;
        }
    }
    for (int e = 0; e < DIM * DIM; e++)
        factor[get_global_id(0) * DIM * DIM + e] = a[e];
}
