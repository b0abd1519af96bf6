// Boris pusher for charged particles in a magnetic mirror with a weak electric field.
static float3 mirror_field(float3 r)
{
    const float k = 0.1f;
    return (float3)(-k * r.x * r.z, -k * r.y * r.z, 1.0f + k * r.z * r.z);
}

__kernel void boris_push(__global float4 *pos, __global float4 *vel, const float dt, const int steps)
{
    const size_t p = get_global_id(0);
    float3 r = pos[p].xyz;
    float3 v = vel[p].xyz;
    for (int n = 0; n < steps; ++n) {
        const float3 kick = -0.01f * dt * r;
        const float3 t = 0.5f * dt * mirror_field(r);
        const float3 s = 2.0f * t / (1.0f + dot(t, t));
        const float3 minus = v + kick;
        const float3 prime = minus + cross(minus, t);
        v = minus + cross(prime, s) + kick;
        r += dt * v;
    }
    pos[p].xyz = r;
    vel[p].xyz = v;
}
