// Composites a procedural cloud front to back along each pixel's ray, stopping when it is opaque.
float density(float3 p) {
    float swirl = native_sin(3.0f * p.x + p.z) * native_cos(2.5f * p.y - p.z);
    float falloff = 1.0f - smoothstep(0.4f, 1.1f, length(p));
    return falloff * (1.2f + swirl);
}
__kernel void volume_fog(__global float4 *image, float sigma, int samples) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    float2 uv = (float2)(x, y) / 15.5f - 1.0f;
    float ds = 2.0f / samples;
    float3 colour = 0.0f;
    float through = 1.0f;
    for (int i = 0; i < samples; i++) {
        float3 p = (float3)(uv, -1.0f + (i + 0.5f) * ds);
        float rho = density(p);
        float alpha = 1.0f - exp(-sigma * rho * ds);
        float3 tint = mix((float3)(0.2f, 0.3f, 0.9f), (float3)(1.0f, 0.7f, 0.2f), clamp(0.5f * rho, 0.0f, 1.0f));
        colour += through * alpha * tint;
        through *= 1.0f - alpha;
        if (through < 0.05f)
            break;
    }
    image[y * get_global_size(0) + x] = (float4)(colour, 1.0f - through);
}
