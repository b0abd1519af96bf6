/* Measuring the twin's maths built-ins against MPFR. */
#ifndef TWIN_TESTS_ACCURACY_MEASURE_H
#define TWIN_TESTS_ACCURACY_MEASURE_H

#include "core/status.h"
#include "tests/tools/accuracy/functions.h"

/* The kernel declares the same struct. */
typedef struct twin_math_input {
    double x, y, z;
    int64_t n;
} twin_math_input;

typedef struct twin_math_worst {
    double ulps;
    twin_math_input input;
    double result;
} twin_math_worst;

/* Runs every function on each pair of special values, and on `random_count` inputs from the seed.
 * `worst` has one entry for each function. It is an error if plain and lanes differ by a bit. */
twin_status twin_math_measure(twin_math_worst *worst, twin_precision precision, size_t random_count,
                              uint64_t seed);

#endif
