/* Seeded random numbers, by SplitMix64. Case files depend on them, so they never change. */
#ifndef TWIN_CORE_RANDOM_H
#define TWIN_CORE_RANDOM_H

#include <stdint.h>

static inline uint64_t twin_random_mix(uint64_t z)
{
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

/* The number at an index of a stream. */
static inline uint64_t twin_random_bits(uint64_t stream, uint64_t index)
{
    return twin_random_mix(stream + (index + 1) * UINT64_C(0x9E3779B97F4A7C15));
}

#endif
