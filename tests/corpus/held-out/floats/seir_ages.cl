// SEIR epidemic in four age bands by the midpoint rule: final attack rates and peak prevalence.
typedef struct {
    float4 s, e, i, r;
} Pop;

Pop step_from(Pop base, Pop at, float b, constant float4 *c, float h)
{
    float4 pressure = b * (float4)(dot(c[0], at.i), dot(c[1], at.i), dot(c[2], at.i), dot(c[3], at.i));
    float4 infected = h * pressure * at.s;
    float4 onset = h * at.e / 5.2f;
    float4 healed = h * at.i / 7.0f;
    base.s -= infected;
    base.e += infected - onset;
    base.i += onset - healed;
    base.r += healed;
    return base;
}

kernel void seir_ages(global const float *beta, constant float4 *contact, global float4 *recovered, global float *peak, float dt, int steps)
{
    int id = get_global_id(0);
    Pop p = {(float4)(0.999f), (float4)(0.001f), (float4)(0.0f), (float4)(0.0f)};
    float worst = 0.0f;
    for (int n = 0; n < steps; n++) {
        Pop mid = step_from(p, p, beta[id], contact, 0.5f * dt);
        p = step_from(p, mid, beta[id], contact, dt);
        worst = fmax(worst, dot(p.i, (float4)(0.25f)));
    }
    recovered[id] = p.r;
    peak[id] = worst;
}
