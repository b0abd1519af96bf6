kernel void lj(global const float4 *pos, global const int *nb, global float4 *force, int n,
               float cut)
{
    int i = get_global_id(0);
    float4 p = pos[i], f = 0;
    for (int j = 0; j < 64; j++) {
        float4 d = p - pos[nb[j * n + i]];
        float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 1;
        if (r2 < cut) {
            float a = 1 / r2, b = a * a * a;
            f += d * (a * b * (1.5f * b - 2));
        }
    }
    force[i] = f;
}