typedef struct {
    float3 from, way;
} Ray;
float hit(Ray r, float4 b)
{
    float3 o = r.from - (b.xyz * 8 - (float3)(4, 4, -4));
    float h = dot(o, r.way), d = h * h - dot(o, o) + b.w * b.w;
    if (d < 0)
        return INFINITY;
    float t = -h - sqrt(d);
    return t > 1e-2f ? t : INFINITY;
}
kernel void ray(constant float4 *balls, global int *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1), b;
    Ray r = {(float3)0, normalize((float3)(x - 256, y - 256, 400))};
    for (b = 0; b < 3; b++) {
        float near = INFINITY;
        int at = -1;
        for (int i = 0; i < n; i++) {
            float t = hit(r, balls[i]);
            if (t < near) {
                near = t;
                at = i;
            }
        }
        if (at < 0)
            break;
        r.from += r.way * near;
        float3 nrm = normalize(r.from - (balls[at].xyz * 8 - (float3)(4, 4, -4)));
        r.way -= 2 * dot(r.way, nrm) * nrm;
    }
    out[y * 512 + x] = b > 0;
}