// Interns words in a quadratic-probing table: each gets its slot as a symbol, and new ones are listed.
#define SLOTS 512u
#define EMPTY 0u
__kernel void symbol_intern(__global const uint *words, volatile __global uint *table, __global uint *symbol,
                            __global uint *by_arrival, volatile __global uint *n_symbols)
{
    uint i = get_global_id(0);
    uint w = words[i];
    uint slot = (w * w * 2654435761u) >> 23;
    for (uint probe = 1; probe <= SLOTS; probe++) {
        uint owner = atomic_cmpxchg(&table[slot], EMPTY, w);
        if (owner == EMPTY)
            by_arrival[atomic_inc(n_symbols)] = slot;
        if (owner == EMPTY || owner == w)
            break;
        slot = (slot + probe) % SLOTS;
    }
    symbol[i] = slot;
}
