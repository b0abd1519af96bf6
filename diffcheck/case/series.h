/* The generated data of case files. docs/cases.md defines it, and no release may change it. */
#ifndef TWIN_DIFFCHECK_DATA_SERIES_H
#define TWIN_DIFFCHECK_DATA_SERIES_H

#include "core/datum.h"
#include "core/random.h"

uint64_t twin_random_stream(uint64_t seed, const char *name);

typedef struct twin_series {
    bool is_random;
    uint64_t stream;
    twin_scalar type;

    /* LOW and HIGH, which twin_datum_fit() has passed and which are in order; or START and STEP.
     * They are finite, and integers for an integer type. */
    twin_datum first, second;
} twin_series;

/* Writes `count` components side by side, from the one numbered `index`. */
void twin_series_write(const twin_series *series, uint64_t index, uint64_t count, void *bytes);

#endif
