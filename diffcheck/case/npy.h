/* NumPy's .npy files, versions 1 to 3. */
#ifndef TWIN_DIFFCHECK_DATA_NPY_H
#define TWIN_DIFFCHECK_DATA_NPY_H

#include "core/datum.h"
#include "core/text.h"

enum {
    TWIN_NPY_MAX_AXES = 64
};

/* An array inside the bytes of its file. A complex number counts as two values. */
typedef struct twin_npy {
    twin_scalar type;
    bool big_endian, fortran_order, is_complex;
    uint64_t axes[TWIN_NPY_MAX_AXES];
    unsigned axis_count;
    uint64_t count; /* values */
    const unsigned char *data;
} twin_npy;

/* Whether the bytes start as a NumPy file does. */
bool twin_npy_has_magic(const void *bytes, size_t size);

/* The message of a failure does not name the file. */
twin_status twin_npy_parse(twin_npy *out, const void *bytes, size_t size);

/* Copies out one value's bytes in the host's order. `index` counts in C order. */
void twin_npy_get(const twin_npy *array, uint64_t index, void *bytes);

/* Appends what comes before the values of an array in C order. */
void twin_npy_header(twin_text *out, twin_scalar type, const uint64_t *axes, unsigned axis_count);

#endif
