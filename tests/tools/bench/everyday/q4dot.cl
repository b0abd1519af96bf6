kernel void q4dot(global const uchar *w, global const half *scale, global const float *x,
                  global float *y)
{
    local float t[32];
    int row = get_group_id(0), l = get_local_id(0);
    float s = 0;
    for (int b = l; b < 128; b += 32) {
        float d = vload_half(row * 128 + b, scale), p = 0;
        for (int j = 0; j < 16; j++) {
            uchar q = w[(row * 128 + b) * 16 + j];
            p += ((q & 15) - 8) * x[b * 32 + j] + ((q >> 4) - 8) * x[b * 32 + 16 + j];
        }
        s += d * p;
    }
    t[l] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) {
        for (int i = 1; i < 32; i++)
            s += t[i];
        y[row] = s;
    }
}