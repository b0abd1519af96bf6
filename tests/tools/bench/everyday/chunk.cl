kernel void chunk(global const float *a, global float *c, int n)
{
    int first = get_global_id(0) * n;
    for (int i = first; i < first + n; i++)
        c[i] = a[i] * 2 + 1;
}