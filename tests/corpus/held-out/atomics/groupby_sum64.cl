// SQL GROUP BY in an open-addressed table, with 64-bit sums made of two 32-bit atomics.
#define CAP 128
int find_slot(global uint *slot_key, uint key)
{
    uint h = (key * key * 0x9e3779b1u) >> 25;
    for (int tries = 0; tries < CAP; tries++) {
        uint k = atomic_cmpxchg(slot_key + h, 0u, key);
        if (k == 0u || k == key)
            return h;
        h = (h + 1) & (CAP - 1);
    }
    return -1;
}

kernel void groupby_sum64(global const uint *keys, global const uint *cents, global uint *slot_key,
                          global uint *sum_lo, global uint *sum_hi, global uint *smallest)
{
    int row = get_global_id(0);
    int s = find_slot(slot_key, keys[row]);
    if (s < 0)
        return;
    uint v = cents[row];
    uint old = atomic_add(sum_lo + s, v);
    if (old + v < old)
        atomic_inc(sum_hi + s);
    atomic_min(smallest + s, v);
}
