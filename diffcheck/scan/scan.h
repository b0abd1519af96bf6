/* Finds the kernels of a source tree that use an idiom which some driver miscompiles.
 *
 * A tree comes without its -D values, its include paths or the order in which a host joins its
 * files, so nothing is compiled: every branch of each #if is read, and calls and macros are
 * followed by name. What is found is a list to look through, and no verdict. */
#ifndef TWIN_DIFFCHECK_SCAN_H
#define TWIN_DIFFCHECK_SCAN_H

#include "core/type.h"

typedef enum twin_idiom {
    TWIN_IDIOM_LOCAL_FLOAT_CAS,
    TWIN_IDIOM_RETURN_BEFORE_BARRIER,
    TWIN_IDIOM_SEARCH_BEFORE_BARRIER,
    TWIN_IDIOM_BRANCH_IN_BARRIER_LOOP,
    TWIN_IDIOM_REPEATED_BARRIER_HELPER,
    TWIN_IDIOM_DIVISION_IN_SELECT,
    TWIN_IDIOM_COUNT
} twin_idiom;

typedef struct twin_idiom_info {
    const char *name, *description;
    const char *probes[3]; /* the bundled cases that show it miscompiled, up to a NULL */
} twin_idiom_info;

extern const twin_idiom_info twin_idioms[TWIN_IDIOM_COUNT];

typedef struct twin_idiom_use {
    twin_idiom idiom;
    const char *kernel;
    twin_place kernel_place, place;
    bool is_certain; /* if not, the source leaves it open whether the memory is local */
} twin_idiom_use;

typedef struct twin_scan twin_scan;

enum {
    TWIN_SCAN_MAX_FILE_BYTES = 64 << 20
};

twin_status twin_scan_create(twin_scan **out);
void twin_scan_destroy(twin_scan *scan);

/* Whether a file of this name may hold OpenCL C, as its text or in its strings. */
bool twin_scan_takes(const char *path);

/* Keeps nothing of `text`. */
twin_status twin_scan_add(twin_scan *scan, const char *path, const char *text, size_t length);

typedef struct twin_scan_findings {
    const twin_idiom_use *uses; /* a kernel's first of each idiom, in the order of the files */
    size_t use_count, kernel_count;
} twin_scan_findings;

/* Once, after the last file. The findings live as long as the scan. */
twin_status twin_scan_finish(twin_scan *scan, twin_scan_findings *out);

#endif
