/* Finds the kernels of a source tree that use an idiom which some driver miscompiles.
 *
 * A tree comes without its -D values, its include paths or the order in which a host joins its
 * files, so nothing is compiled: every branch of each #if is read, and calls and macros are
 * followed by name. What is found is a list to look through, and no verdict. */
#ifndef TWIN_DIFFCHECK_SCAN_H
#define TWIN_DIFFCHECK_SCAN_H

#include "core/arena.h"
#include "core/type.h"

typedef enum twin_idiom {
    TWIN_IDIOM_LOCAL_FLOAT_CAS,
    TWIN_IDIOM_DIVISION_IN_SELECT,
    TWIN_IDIOM_COUNT
} twin_idiom;

typedef struct twin_idiom_info {
    const char *name, *description;
    const char *probes[3]; /* the bundled cases that show it miscompiled, up to a NULL */
} twin_idiom_info;

extern const twin_idiom_info twin_idioms[TWIN_IDIOM_COUNT];

typedef struct twin_idiom_site {
    twin_place place; /* line 0 for none */
    bool is_certain;  /* if not, the source leaves it open whether the memory is local */
} twin_idiom_site;

typedef struct twin_idiom_use {
    twin_idiom idiom;
    const char *kernel;
    twin_place kernel_place;
    twin_idiom_site site;
} twin_idiom_use;

typedef struct twin_scan twin_scan;

enum {
    TWIN_SCAN_MAX_FILE_BYTES = 64 << 20
};

/* The scan and its findings live in the arena, whose `escape` is set. */
twin_scan *twin_scan_create(twin_arena *arena);

/* Whether a file of this name may hold OpenCL C, as its text or in its strings. */
bool twin_scan_takes(const char *path);

/* Keeps nothing of `text`. */
void twin_scan_add(twin_scan *scan, const char *path, const char *text, size_t length);

typedef struct twin_scan_findings {
    twin_idiom_use *uses; /* a kernel's first of each idiom, in the order of the files */
    size_t use_count, kernel_count;
} twin_scan_findings;

/* Call once, after the last file. */
twin_scan_findings twin_scan_finish(twin_scan *scan);

#endif
