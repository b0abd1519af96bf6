// Izhikevich spiking neurons under constant current: final state and spike count.
typedef struct {
    float v;
    float u;
} neuron_t;

bool advance(neuron_t *n, float input, float dt)
{
    n->v += dt * (0.04f * n->v * n->v + 5.0f * n->v + 140.0f - n->u + input);
    n->u += dt * 0.02f * (0.2f * n->v - n->u);
    if (n->v < 30.0f)
        return false;
    n->v = -65.0f;
    n->u += 8.0f;
    return true;
}

kernel void izhikevich(global const float *current, global float2 *potential, global int *spikes, float dt, int steps)
{
    int id = get_global_id(0);
    neuron_t cell = {-65.0f, -13.0f};
    int fired = 0;
    for (int t = 0; t < steps; t++)
        fired += advance(&cell, current[id], dt);
    potential[id] = (float2)(cell.v, cell.u);
    spikes[id] = fired;
}
