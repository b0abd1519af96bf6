// Appends a record for every point that lies within a circle.
typedef struct {
    int index;
    int dist2;
    int quadrant;
} Hit;
__kernel void append_hits(__global Hit *hits, volatile __global uint *count, __global const int2 *points, int radius) {
    int i = get_global_id(0);
    int2 p = points[i];
    int d2 = p.x * p.x + p.y * p.y;
    if (d2 > radius * radius)
        return;
    Hit h;
    h.index = i;
    h.dist2 = d2;
    h.quadrant = (p.x < 0) + 2 * (p.y < 0);
    uint slot = atomic_inc(count);
    hits[slot] = h;
}
