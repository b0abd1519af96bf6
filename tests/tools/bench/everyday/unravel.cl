kernel void unravel(global const float *a, global float *b, int w, int h)
{
    size_t i = get_global_id(0), x = i % w, y = i / w % h, c = i / w / h;
    b[i] = a[(c * h + (h - 1 - y)) * w + x];
}