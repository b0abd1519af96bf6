kernel void pool(global const float *a, global float *b, int w, int size, int step)
{
    int x = get_global_id(0), y = get_global_id(1), c = get_global_id(2);
    float m = -FLT_MAX;
    for (int j = y * step; j < min(y * step + size, w); j++)
        for (int i = x * step; i < min(x * step + size, w); i++)
            m = max(m, a[(c * w + j) * w + i]);
    b[(c * (w / step) + y) * (w / step) + x] = m;
}