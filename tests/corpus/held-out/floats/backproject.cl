// Parallel-beam CT backprojection with linear interpolation and native trigonometry.
__kernel void backproject(__global const float *restrict sino, __global float *restrict slice, int views, int bins)
{
    int ix = get_global_id(0);
    int iy = get_global_id(1);
    float x = ix - 0.5f * (get_global_size(0) - 1);
    float y = iy - 0.5f * (get_global_size(1) - 1);
    float step = M_PI_F / views;
    float acc = 0.0f;
    for (int v = 0; v < views; v++) {
        float angle = v * step;
        float t = x * native_cos(angle) + y * native_sin(angle) + 0.5f * (bins - 1);
        int b = clamp((int)t, 0, bins - 2);
        float frac = t - b;
        acc += (1.0f - frac) * sino[v * bins + b] + frac * sino[v * bins + b + 1];
    }
    slice[iy * get_global_size(0) + ix] = acc * step;
}
