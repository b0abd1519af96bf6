// Particle system update that sorts indices into an alive list and a dead list.
typedef struct {
    float x;
    float v;
    float life;
} Particle;
enum { ALIVE, DEAD };

kernel void particle_respawn(global Particle *parts, global int *alive, global int *dead, global int *counters, float dt)
{
    int id = get_global_id(0);
    Particle p = parts[id];
    p.life -= dt;
    p.v -= 9.8f * dt;
    p.x += p.v * dt;
    parts[id] = p;
    global int *list = p.life > 0.0f ? alive : dead;
    int slot = atomic_inc(&counters[p.life > 0.0f ? ALIVE : DEAD]);
    list[slot] = id;
}
