kernel void kmeans(global const float *points, global const float *centres, global int *member,
                   int n, int k, int dims)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    float best = FLT_MAX;
    int at = 0;
    for (int c = 0; c < k; c++) {
        float d = 0;
        for (int j = 0; j < dims; j++) {
            float t = points[i * dims + j] - centres[c * dims + j];
            d += t * t;
        }
        if (d < best) {
            best = d;
            at = c;
        }
    }
    member[i] = at;
}