kernel void median(global const float *a, global float *b, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    float v[9];
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            v[n++] = a[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)];
    for (int i = 1; i < 9; i++) {
        float t = v[i];
        int j = i - 1;
        while (j >= 0 && v[j] > t) {
            v[j + 1] = v[j];
            j--;
        }
        v[j + 1] = t;
    }
    b[y * w + x] = v[4];
}