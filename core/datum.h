/* One number, on its way between text, files and the bytes of an OpenCL C scalar. */
#ifndef TWIN_DIFFCHECK_DATA_DATUM_H
#define TWIN_DIFFCHECK_DATA_DATUM_H

#include "core/type.h"

/* Holds every long and every ulong. */
typedef __int128 twin_wide;

typedef struct twin_datum {
    bool is_integer;
    twin_wide integer;
    double real; /* for an integer too, rounded */
} twin_datum;

enum {
    TWIN_DATUM_TEXT_BYTES = 40
};

twin_datum twin_datum_of_integer(twin_wide value);
twin_datum twin_datum_of_real(double value);

/* Decimal or hexadecimal, "nan" or "inf", with a sign or none, whatever the locale. */
bool twin_datum_parse(const char *text, twin_datum *out);

/* Whether the type holds it: an integer type exactly, a floating-point type after rounding. If so,
 * `number` becomes the value that the type holds. */
bool twin_datum_fit(twin_datum *number, twin_scalar type);

/* The bytes need no alignment. Storing wraps an integer and rounds a real to the nearest; an
 * integer type takes only integers. */
twin_datum twin_datum_load(twin_scalar type, const void *bytes);
void twin_datum_store(const twin_datum *number, twin_scalar type, void *bytes);

/* The fewest digits that read back as the same value of the type. */
void twin_datum_format(const twin_datum *number, twin_scalar type, char out[TWIN_DATUM_TEXT_BYTES]);

/* The steps from one value of the type to another. Neither is a NaN; the two zeros are 0 apart. */
uint64_t twin_datum_distance(twin_scalar type, const void *a, const void *b);

#endif
