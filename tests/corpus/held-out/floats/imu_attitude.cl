// Mahony attitude filter: integrates gyroscope rates as a quaternion, corrected by gravity.
typedef float4 quat;
quat qmul(quat a, quat b)
{
    float3 v = a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz);
    return (quat)(v, a.w * b.w - dot(a.xyz, b.xyz));
}

float3 gravity_of(quat q)
{
    float gx = 2.0f * (q.x * q.z - q.w * q.y);
    float gy = 2.0f * (q.w * q.x + q.y * q.z);
    return (float3)(gx, gy, 1.0f - 2.0f * dot(q.xy, q.xy));
}

kernel void imu_attitude(global const float3 *gyro, global const float3 *accel, global float4 *attitude, int samples, float dt)
{
    int id = get_global_id(0);
    quat q = (quat)(0.0f, 0.0f, 0.0f, 1.0f);
    float3 bias = 0.0f;
    for (int i = 0; i < samples; i++) {
        float3 down = normalize(accel[2 * id + i] + (float3)(0.0f, 0.0f, 1.0f));
        float3 err = cross(down, gravity_of(q));
        bias += 0.1f * dt * err;
        float3 rate = gyro[2 * id + i] + 2.0f * err + bias;
        q = normalize(q + 0.5f * dt * qmul(q, (quat)(rate, 0.0f)));
    }
    attitude[id] = q;
}
