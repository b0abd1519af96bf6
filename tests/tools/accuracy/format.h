/* The floating types of OpenCL C, and numbers to test them with. A double holds any of them. */
#ifndef TWIN_TESTS_ACCURACY_FORMAT_H
#define TWIN_TESTS_ACCURACY_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <mpfr.h>

typedef enum twin_precision {
    TWIN_PRECISION_FLOAT,
    TWIN_PRECISION_DOUBLE,
    TWIN_PRECISION_HALF,
    TWIN_PRECISION_COUNT
} twin_precision;

/* As <float.h> has them: MANT_DIG, MIN_EXP and MAX_EXP. */
typedef struct twin_format {
    const char *name;
    int digits, min_exp, max_exp;
} twin_format;

extern const twin_format twin_formats[TWIN_PRECISION_COUNT];

double twin_format_round(const twin_format *format, mpfr_srcptr exact, mpfr_rnd_t mode);
double twin_format_nearest(const twin_format *format, double value);

/* In ULPs of `exact`. Infinite if a NaN, an infinity or the sign of a zero is wrong. */
double twin_format_error(const twin_format *format, double value, mpfr_srcptr exact);

/* Bit for bit, except that any NaN equals any NaN. */
bool twin_format_same(double a, double b);

/* Zeros, infinities, a NaN, the ends of the range, and where functions change their method. */
size_t twin_format_special_count(void);
double twin_format_special(const twin_format *format, size_t index);

/* `state` starts as the seed. */
uint64_t twin_format_random_bits(uint64_t *state);

/* From a mixture: any exponent, several uniform ranges, and the neighbours of multiples of 1/2. */
double twin_format_random(const twin_format *format, uint64_t *state);

#endif
