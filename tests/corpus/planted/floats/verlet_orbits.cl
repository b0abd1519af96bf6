// Advances satellites around a point mass with the velocity Verlet method.
struct body {
    float x, y;
    float vx, vy;
};
static float2 gravity(float2 p) {
    float inv = rsqrt(p.x * p.x + p.y * p.y);
    return -p * pown(inv, 3);
}
kernel void verlet_orbits(global struct body *bodies, float h, int steps) {
    global struct body *b = &bodies[get_global_id(0)];
    float2 p = (float2)(b->x, b->y);
    float2 v = (float2)(b->vx, b->vy);
    float2 a = gravity(p);
    for (int left = steps; left > 0; left--) {
        float2 v_half = v + 0.5f * h * a;
        p += h * v_half;
        a = gravity(p);
        v = v_half + 0.5f * h * a;
    }
    b->x = p.x;
    b->y = p.y;
    b->vx = v.x;
    b->vy = v.y;
}
