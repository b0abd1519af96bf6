// Tracks position and velocity from noisy readings of a ramp with a Kalman filter.
typedef struct {
    float dt;
    float q;
    float r;
} Model;
typedef struct {
    float pos, vel;
    float pp, pv, vv;
} Track;
void predict(Track *t, Model m) {
    t->pos += m.dt * t->vel;
    t->pp += m.dt * (2.0f * t->pv + m.dt * t->vv);
    t->pv += m.dt * t->vv;
    t->vv += m.q;
}
void correct(Track *t, Model m, float z) {
    float s = t->pp + m.r;
    float kp = t->pp / s;
    float kv = t->pv / s;
    float innovation = z - t->pos;
    t->pos += kp * innovation;
    t->vel += kv * innovation;
    t->vv -= kv * t->pv;
    t->pv *= 1.0f - kp;
    t->pp *= 1.0f - kp;
}
__kernel void kalman_track(__global Track *tracks, __global const float *readings, Model model, int count) {
    int id = get_global_id(0);
    Track t = {0.0f, 0.0f, 10.0f, 0.0f, 10.0f};
    for (int n = 0; n < count; n++) {
        predict(&t, model);
        correct(&t, model, 0.05f * n + readings[id * count + n]);
    }
    tracks[id] = t;
}
