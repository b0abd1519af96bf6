// Scatters 16-bit keys into buckets of fixed capacity by their top four bits.
#define CAPACITY 128
#define BUCKET(k) ((k) >> 12)
__kernel void bucket_scatter(__global uint *buckets, volatile __global uint *fill, volatile __global uint *overflow, __global const uint *keys) {
    const uint key = keys[get_global_id(0)];
    const uint b = BUCKET(key);
    const uint rank = atomic_inc(fill + b);
    if (rank < CAPACITY)
        buckets[b * CAPACITY + rank] = key;
    else
        atomic_inc(overflow);
}
