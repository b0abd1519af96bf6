// Sphere-traces a ball over a floor and gives the depth and diffuse shade of each pixel.
#define FAR 12.0f
static float scene(float3 p, float4 ball) {
    float sphere = length(p - ball.xyz) - ball.w;
    float ground = p.y + 1.0f;
    return fmin(sphere, ground);
}
static float3 normal_at(float3 p, float4 ball) {
    const float2 e = (float2)(0.01f, 0.0f);
    float nx = scene(p + e.xyy, ball) - scene(p - e.xyy, ball);
    float ny = scene(p + e.yxy, ball) - scene(p - e.yxy, ball);
    float nz = scene(p + e.yyx, ball) - scene(p - e.yyx, ball);
    return normalize((float3)(nx, ny, nz));
}
kernel void raymarch_sdf(global float *depth, global float *shade, float4 ball) {
    int2 px = (int2)(get_global_id(0), get_global_id(1));
    float2 uv = (convert_float2(px) + 0.5f) / (float)get_global_size(0) - 0.5f;
    float3 dir = normalize((float3)(uv, 0.8f));
    float t = 0.0f;
    for (int i = 0; i < 128 && t < FAR; i++) {
        float d = scene(t * dir, ball);
        if (d < 1e-4f)
            break;
        t += d;
    }
    float light = 0.0f;
    if (t < FAR)
        light = fmax(dot(normal_at(t * dir, ball), (float3)(0.48f, 0.64f, -0.6f)), 0.0f);
    int at = px.y * get_global_size(0) + px.x;
    depth[at] = fmin(t, FAR);
    shade[at] = light;
}
