/* Ranges that are shared out among threads. */
#include "core/os/parallel.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static void count_visits(void *context, uint64_t start, uint64_t end)
{
    uint8_t *visits = context;
    for (uint64_t i = start; i < end; i++) {
        visits[i] = (uint8_t)(visits[i] + (start % 64 ? 2 : 1));
    }
}

Test(parallel, aligned_parts_cover_a_range_once)
{
    static const uint64_t counts[] = {0, 1, 1000, (2 << 20) - 1, (3 << 20) + 77};
    setenv("OMP_NUM_THREADS", "7", 1);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        uint8_t *visits = calloc(counts[i] + 1, 1);
        cr_assert_not_null(visits);
        twin_parallel_split(counts[i], count_visits, visits);
        cr_expect_eq(strspn((const char *)visits, "\1"), counts[i]);
        free(visits);
    }
}
