kernel void sobel(global const uchar4 *a, global uchar4 *b)
{
    int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1),
        c = y * w + x;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1)
        return;
#define P(i, j) convert_float4(a[c + i + j * w])
    float4 gx = P(-1, -1) + 2 * P(-1, 0) + P(-1, 1) - P(1, -1) - 2 * P(1, 0) - P(1, 1);
    float4 gy = P(-1, -1) + 2 * P(0, -1) + P(1, -1) - P(-1, 1) - 2 * P(0, 1) - P(1, 1);
    b[c] = convert_uchar4_sat((fabs(gx) + fabs(gy)) / 2);
}