kernel void im2col(global const float *a, global float *b, int w, int h, int k)
{
    int i = get_global_id(0), x = i % w, y = i / w % h, tap = i / (w * h) % (k * k),
        c = i / (w * h * k * k);
    int sx = x + tap % k - 1, sy = y + tap / k - 1;
    b[i] = sx >= 0 && sy >= 0 && sx < w && sy < h ? a[(c * h + sy) * w + sx] : 0;
}