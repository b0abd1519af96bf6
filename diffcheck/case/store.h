/* Stores a launch as a case that needs nothing outside its folder. */
#ifndef TWIN_DIFFCHECK_STORE_H
#define TWIN_DIFFCHECK_STORE_H

#include "core/output.h"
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

/* Where a case goes: FOLDER/NAME.json, with its other files under names that start with NAME. */
typedef struct twin_store_target {
    const char *folder, *name;
    twin_output_kind kind;
    const twin_files *files; /* or NULL */
} twin_store_target;

/* Writes the case with its sources, headers and larger buffers. Unset bytes are stored as zeros. */
twin_status twin_launch_store(const twin_store_request *request, const twin_store_target *target);

/* Writes the files of a case, named as in the folder, of which the last is the case file. It makes
 * the folders if need be, and writes nothing unless the rule of core/output.h allows them all. The
 * arena has its `escape` set. */
twin_status twin_store_write(twin_arena *arena, const twin_store_target *target,
                             const twin_source_file *files, size_t count);

#endif
