kernel void atax(global float *A, global float *x, global float *y, int n)
{
    int i = get_global_id(0);
    if (i < n)
        for (int j = 0; j < n; j++)
            y[i] += A[i * n + j] * x[j];
}