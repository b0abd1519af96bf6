// Adds weighted values into per-label float totals with a compare-and-swap loop.
inline void atomic_add_float(volatile __global float *p, float v) {
    volatile __global uint *bits = (volatile __global uint *)p;
    uint seen = atomic_or(bits, 0u);
    uint expected;
    do {
        expected = seen;
        float sum = as_float(expected) + v;
        seen = atomic_cmpxchg(bits, expected, as_uint(sum));
    } while (seen != expected);
}
__kernel void cas_float_sum(__global float *totals, __global const float *values, __global const float *weights, __global const int *labels) {
    size_t i = get_global_id(0);
    float term = values[i] * weights[i];
    atomic_add_float(&totals[labels[i]], term);
}
