// Counts the occurrences of each key in an open-addressing hash table with linear probing.
#define EMPTY 0u
static uint scramble(uint k) {
    k ^= k >> 16;
    k *= 0x85ebca6bu;
    k ^= k >> 13;
    return k;
}
__kernel void hash_count(volatile __global uint *slots, volatile __global uint *counts, __global const uint *keys, uint mask) {
    uint key = keys[get_global_id(0)];
    uint at = scramble(key) & mask;
    for (uint probe = 0; probe <= mask; probe++) {
        uint seen = atomic_cmpxchg(&slots[at], EMPTY, key);
        if (seen == EMPTY || seen == key) {
            atomic_inc(&counts[at]);
            return;
        }
        at = (at + 1) & mask;
    }
}
