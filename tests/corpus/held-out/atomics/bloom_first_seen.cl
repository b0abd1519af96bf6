// Blocked Bloom filter: inserts each key and lists those that set at least one new bit.
uint scramble(uint h)
{
    h ^= h >> 16;
    h *= 0x85ebca6bu;
    h ^= h >> 13;
    h *= 0xc2b2ae35u;
    return h ^ (h >> 16);
}

kernel void bloom_first_seen(global const uint *urls, global uint *filter, global uint *fresh, global uint *n_fresh)
{
    uint key = urls[get_global_id(0)];
    uint h = scramble(key);
    uint mask = 0;
    for (int k = 0; k < 3; k++)
        mask |= 1u << ((h >> (9 + 5 * k)) & 31);
    uint before = atomic_or(&filter[h & 511], mask);
    if ((before & mask) != mask)
        fresh[atomic_inc(n_fresh)] = key;
}
