// Bounding boxes of eight meshes by compare-and-swap float extremes, counting how often each grew.
#define DEFINE_EXTREME(name, op) \
    int name(volatile global float *p, float v) \
    { \
        volatile global int *bits = (volatile global int *)p; \
        int old = atomic_add(bits, 0); \
        while (v op as_float(old)) { \
            int seen = atomic_cmpxchg(bits, old, as_int(v)); \
            if (seen == old) \
                return 1; \
            old = seen; \
        } \
        return 0; \
    }
DEFINE_EXTREME(lower_to, <)
DEFINE_EXTREME(raise_to, >)

kernel void bounds_cas(global const float4 *pts, global const int *mesh, global float *lo, global float *hi, global int *grew)
{
    int i = get_global_id(0);
    int m = mesh[i];
    float p[3] = {pts[i].x, pts[i].y, pts[i].z};
    int changed = 0;
    for (int axis = 0; axis < 3; axis++) {
        changed |= lower_to(lo + 3 * m + axis, p[axis]);
        changed |= raise_to(hi + 3 * m + axis, p[axis]);
    }
    if (changed)
        atomic_inc(grew + m);
}
