/* The integer types of OpenCL C, modelled in one that holds them all. */
#ifndef TWIN_TESTS_BUILTINS_WIDE_H
#define TWIN_TESTS_BUILTINS_WIDE_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 twin_wide;
__extension__ typedef unsigned __int128 twin_unsigned_wide;

typedef struct twin_integer_type {
    const char *name;
    int bits;
    bool is_signed;
} twin_integer_type;

enum {
    TWIN_INTEGER_TYPE_COUNT = 8
};

extern const twin_integer_type twin_integer_types[TWIN_INTEGER_TYPE_COUNT];

twin_wide twin_wide_wrap(const twin_integer_type *type, twin_wide value);
twin_wide twin_wide_saturate(const twin_integer_type *type, twin_wide value);

/* Of either sign and any length up to the type's. `state` starts as the seed. */
uint64_t twin_wide_random(const twin_integer_type *type, uint64_t *state);

#endif
