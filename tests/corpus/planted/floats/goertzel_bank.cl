// Measures the power of each frame at 128 frequencies with Goertzel's resonator and a Hann window.
kernel void goertzel_bank(global float *power, global const float *signal, int len)
{
    int bin = get_global_id(0);
    int frame = get_global_id(1);
    float coeff = 2.0f * cospi((bin + 8) / 160.0f);
    float s1 = 0.0f;
    float s2 = 0.0f;
    for (int n = 0; n < len; n++)
    {
        float window = 0.5f - 0.5f * cospi(2.0f * n / len);
        float s0 = window * signal[frame * len + n] + coeff * s1 - s2;
        s2 = s1;
        s1 = s0;
    }
    power[frame * get_global_size(0) + bin] = s1 * s1 + s2 * s2 - coeff * s1 * s2;
}
