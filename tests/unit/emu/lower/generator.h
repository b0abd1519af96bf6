/* Random kernels whose results the specification fixes, for comparing two ways of running them.
 *
 *     kernel void random(global ulong *out, global const uint *in, global uint *counters, uint n)
 */
#ifndef TWIN_TESTS_LANGUAGE_GENERATOR_H
#define TWIN_TESTS_LANGUAGE_GENERATOR_H

#include "core/text.h"

enum {
    TWIN_RANDOM_MOST_ITEMS = 1024,
    TWIN_RANDOM_OUTPUTS = 40, /* words of `out` for each work-item */
    TWIN_RANDOM_INPUTS = 8192,
    TWIN_RANDOM_COUNTERS = 8
};

typedef struct twin_random_kernel {
    twin_text source; /* the caller releases it */
    twin_range range;
    uint32_t in[TWIN_RANDOM_INPUTS];
    uint32_t n;
} twin_random_kernel;

void twin_random_kernel_make(twin_random_kernel *out, uint64_t seed);

#endif
