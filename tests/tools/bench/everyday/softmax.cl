kernel void softmax(global const float *x, global float *y, local float *t, int n)
{
    int l = get_local_id(0), w = get_local_size(0);
    size_t row = get_group_id(0) * n;
    float m = -INFINITY, s = 0;
    for (int i = l; i < n; i += w)
        m = fmax(m, x[row + i]);
    t[l] = m;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = w / 2; d; d >>= 1) {
        if (l < d)
            t[l] = fmax(t[l], t[l + d]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    m = t[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = l; i < n; i += w)
        s += exp(x[row + i] - m);
    t[l] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = w / 2; d; d >>= 1) {
        if (l < d)
            t[l] += t[l + d];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = l; i < n; i += w)
        y[row + i] = exp(x[row + i] - m) / t[0];
}