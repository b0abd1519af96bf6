typedef struct {
    float x, y, z, vx, vy, vz, mass;
    int age;
} Particle;
kernel void particles(global Particle *p, float dt)
{
    Particle q = p[get_global_id(0)];
    q.vy -= 9.8f * dt;
    q.x += q.vx * dt;
    q.y += q.vy * dt;
    q.z += q.vz * dt;
    if (q.y < 0) {
        q.y = -q.y;
        q.vy *= -0.8f;
    }
    q.age++;
    p[get_global_id(0)] = q;
}