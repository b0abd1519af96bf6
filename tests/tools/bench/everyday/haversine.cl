kernel void haversine(global const float2 *p, global float *y, float2 q)
{
    float2 v = p[get_global_id(0)], s = sin((v - q) / 2);
    y[get_global_id(0)] =
        20 * log10(1 + asin(sqrt(0.99f * (s.x * s.x + cos(v.x) * cos(q.x) * s.y * s.y))));
}