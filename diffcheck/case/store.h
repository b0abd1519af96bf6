/* Stores a launch as a case that needs nothing outside its folder. */
#ifndef TWIN_DIFFCHECK_STORE_H
#define TWIN_DIFFCHECK_STORE_H

#include "diffcheck/check/check.h"

typedef struct twin_store_request {
    const twin_launch *launch;
    const twin_module *module; /* of its source, which tells what that includes from disk */
    const twin_signature *signature;

    /* The rest are optional. */
    const char *description;
    twin_assumptions assumed;
    twin_tolerance tolerance;
    const char *suppressions;
} twin_store_request;

/* Writes FOLDER/NAME.json, and its sources, headers and larger buffers in files whose names start
 * with NAME. It makes the folder if need be. The case file comes last, so that one which exists is
 * whole. Unset bytes are stored as zeros. */
twin_status twin_launch_store(const twin_store_request *request, const char *folder,
                              const char *name);

#endif
