kernel void fft(global const float2 *x, global float2 *y, int p)
{
    int i = get_global_id(0), t = get_global_size(0), k = i & (p - 1);
    float2 a = x[i], b = x[i + t];
    float c, s = sincos(-M_PI_F * k / p, &c);
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    int j = (i << 1) - k;
    y[j] = a + b;
    y[j + p] = a - b;
}