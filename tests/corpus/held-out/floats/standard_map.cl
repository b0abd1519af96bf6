// Chirikov's kicked rotor (chaotic): final angle and momentum, and the mean squared momentum drift.
kernel void standard_map(global float2 *pts, global float *spread, float kick, int turns)
{
    const uint id = get_global_id(0);
    const float two_pi = 2.0f * M_PI_F;
    float theta = pts[id].x;
    float p = pts[id].y;
    const float p0 = p;
    float acc = 0.0f;
    for (int n = 0; n < turns; n++) {
        p += kick * sin(theta);
        theta += p;
        theta -= two_pi * floor(theta / two_pi);
        acc += (p - p0) * (p - p0);
    }
    pts[id] = (float2)(theta, p);
    spread[id] = acc / turns;
}
