/* The maths built-ins, each with its true value and its limits. */
#ifndef TWIN_TESTS_ACCURACY_FUNCTIONS_H
#define TWIN_TESTS_ACCURACY_FUNCTIONS_H

#include "tests/tools/accuracy/format.h"

typedef struct twin_math_function {
    const char *name;
    /* OpenCL C over x, y and z of type T, and int n; it may write to T t and int k. */
    const char *expression;

    /* The true value: one of these is set. */
    int (*of_one)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*of_two)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*of_three)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*with_int)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t);

    /* The specification's limits in ULPs, for the full profile. 0.5 is correct rounding, a NaN is
     * no limit, and a negative number says that the type has no such function. */
    double limit[TWIN_PRECISION_COUNT];
    /* What the twin keeps to where that is not 1 ULP, else 0. */
    double promise[TWIN_PRECISION_COUNT];

    /* Whether the result for x and y may be other than the true value. NULL: never. */
    bool (*open)(double x, double y);
    bool absolute_below_one; /* for x < 0, a result below 1 is measured in ULPs of 1 */
} twin_math_function;

extern const twin_math_function twin_math_functions[];
extern const size_t twin_math_function_count;

bool twin_math_offered(const twin_math_function *function, twin_precision precision);

/* The most ULPs that the tests allow the twin. */
double twin_math_bound(const twin_math_function *function, twin_precision precision);

#endif
