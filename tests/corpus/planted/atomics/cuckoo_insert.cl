// Inserts distinct keys into a two-table cuckoo hash by atomic exchange, with a stash for failures.
#define HALF 1024
#define MAX_KICKS 24
uint place(uint key, uint side) {
    uint h = key * (side ? 0x9e3779b1u : 0x7feb352du);
    h ^= h >> 15;
    h *= 0x846ca68bu;
    return side * HALF + (h >> 22);
}
__kernel void cuckoo_insert(volatile __global uint *table, __global uint *stash, volatile __global uint *stashed, __global const uint *keys) {
    uint held = keys[get_global_id(0)];
    uint side = 0;
    for (int kick = 0; kick < MAX_KICKS; kick++) {
        held = atomic_xchg(&table[place(held, side)], held);
        if (held == 0)
            return;
        side ^= 1;
    }
    stash[atomic_inc(stashed)] = held;
}
