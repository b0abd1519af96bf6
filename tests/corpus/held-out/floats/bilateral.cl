// Bilateral filter of an RGBA image with an 11x11 window.
#define RADIUS 5
static float4 fetch(__global const float4 *img, int2 p, int2 size)
{
    p = clamp(p, (int2)(0), size - 1);
    return img[p.y * size.x + p.x];
}

kernel void bilateral(global const float4 *src, global float4 *dst, int width, int height, float sigma_s, float sigma_r)
{
    const int2 pos = (int2)(get_global_id(0), get_global_id(1));
    const int2 size = (int2)(width, height);
    const float4 centre = fetch(src, pos, size);
    const float ks = -0.5f / (sigma_s * sigma_s);
    const float kr = -0.5f / (sigma_r * sigma_r);
    float4 sum = 0.0f;
    float norm = 0.0f;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            float4 c = fetch(src, pos + (int2)(dx, dy), size);
            float3 d = c.xyz - centre.xyz;
            float w = exp(ks * (dx * dx + dy * dy) + kr * dot(d, d));
            sum += w * c;
            norm += w;
        }
    }
    dst[pos.y * width + pos.x] = sum / norm;
}
