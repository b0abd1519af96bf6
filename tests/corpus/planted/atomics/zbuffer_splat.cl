// Splats points into a depth buffer with atomic minimum on packed depth and id, and counts the passed depth tests.
#define SIDE 16
inline uint pack(uint depth, uint id) {
    return (depth << 16) | id;
}
__kernel void zbuffer_splat(volatile __global uint *zbuf, volatile __global uint *wins, __global const uint4 *points) {
    uint id = get_global_id(0);
    uint4 p = points[id];
    uint pixel = (p.y / 64) * SIDE + p.x / 64;
    uint word = pack(p.z, id);
    uint before = atomic_min(&zbuf[pixel], word);
    if (word < before)
        atomic_inc(wins);
}
