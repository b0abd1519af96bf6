/* One number, on its way between text, files and the bytes of an OpenCL C scalar. */
#ifndef TWIN_DIFFCHECK_DATA_NUMBER_H
#define TWIN_DIFFCHECK_DATA_NUMBER_H

#include "core/type.h"

/* Holds every long and every ulong. */
typedef __int128 twin_wide;

typedef struct twin_number {
    bool is_integer;
    twin_wide integer;
    double real; /* for an integer too, rounded */
} twin_number;

enum {
    TWIN_NUMBER_TEXT_BYTES = 40
};

twin_number twin_number_of_integer(twin_wide value);
twin_number twin_number_of_real(double value);

/* Decimal or hexadecimal, "nan" or "inf", with a sign or none, whatever the locale. */
bool twin_number_parse(const char *text, twin_number *out);

/* Whether the type holds it: an integer type exactly, a floating-point type after rounding. If so,
 * `number` becomes the value that the type holds. */
bool twin_number_fit(twin_number *number, twin_scalar type);

/* The bytes need no alignment. Storing wraps an integer and rounds a real to the nearest; an
 * integer type takes only integers. */
twin_number twin_number_load(twin_scalar type, const void *bytes);
void twin_number_store(const twin_number *number, twin_scalar type, void *bytes);

/* The fewest digits that read back as the same value of the type. */
void twin_number_format(const twin_number *number, twin_scalar type,
                        char out[TWIN_NUMBER_TEXT_BYTES]);

/* The steps from one value of the type to another. Neither is a NaN; the two zeros are 0 apart. */
uint64_t twin_number_distance(twin_scalar type, const void *a, const void *b);

#endif
