/* Stores a launch as a case that needs nothing outside its folder. */
#ifndef TWIN_DIFFCHECK_STORE_H
#define TWIN_DIFFCHECK_STORE_H

#include "core/output.h"
#include "diffcheck/check/check.h"

/* Where a case goes: FOLDER/NAME.json, with its other files under names that start with NAME. */
typedef struct twin_store_target {
    const char *folder, *name;
    twin_output_kind kind;
    const twin_files *files; /* or NULL */
} twin_store_target;

/* Writes a request's launch with its sources, headers and larger buffers, and the tolerance,
 * assumptions and suppressions of its options. Unset bytes are stored as zeros. `description` may
 * be NULL. */
twin_status twin_launch_store(const twin_check_request *request, const char *description,
                              const twin_store_target *target);

/* Writes the files of a case, named as in the folder, of which the last is the case file. It makes
 * the folders if need be, and writes nothing unless the rule of core/output.h allows them all. The
 * arena has its `escape` set. */
twin_status twin_store_write(twin_arena *arena, const twin_store_target *target,
                             const twin_source_file *files, size_t count);

#endif
