/* The one rule for every file that a user has cltwin write. An output never replaces an input, and
 * replaces another file only if that is empty or an earlier output of the same kind. Two outputs of
 * one run never share a file. Files are told apart by identity, not by the spelling of their paths.
 *
 * A command declares its inputs and outputs before it starts work, in any order, and whichever of
 * two that clash comes second is refused. Each write checks the rule again. */
#ifndef TWIN_CORE_OUTPUT_H
#define TWIN_CORE_OUTPUT_H

#include "core/map.h"

#include <stdbool.h>

typedef enum twin_output_kind {
    TWIN_OUTPUT_NONE,
    TWIN_OUTPUT_JSON,
    TWIN_OUTPUT_JUNIT,
    TWIN_OUTPUT_HTML,
    TWIN_OUTPUT_SARIF,
    TWIN_OUTPUT_SCAN,
    TWIN_OUTPUT_PROFILE,
    TWIN_OUTPUT_MANUAL,
    TWIN_OUTPUT_TRANSLATION,
    TWIN_OUTPUT_OBJECT,
    TWIN_OUTPUT_DEPFILE,
    TWIN_OUTPUT_DRAFT_CASE, /* for the user to correct, and so never replaced */

    /* These hold an application's data, so only the user may read them. */
    TWIN_OUTPUT_STANDALONE,
    TWIN_OUTPUT_CAPTURE, /* a file of a program's launch; never replaced */

    /* A file that cltwin names itself, in a folder of the user's choice: an array, or a part of a
     * reduced or fuzzed case. It is replaced only if it is unchanged since cltwin wrote it. */
    TWIN_OUTPUT_TRACKED
} twin_output_kind;

/* The files of one run. The arena has its `escape` set. */
typedef struct twin_files {
    twin_arena *arena;
    twin_map inputs, outputs;
    bool replaces; /* an output exists already, and so could be an input */
} twin_files;

/* Declares a file that is read, now or later. A path that leads to no regular file is ignored. */
twin_status twin_files_add_input(twin_files *files, const char *path);

/* Declares an output. `flag` is the option that named it, for messages. `bytes` is what will be
 * written, or NULL if that is not known yet: a file that holds just those bytes may always stay. */
twin_status twin_files_add_output(twin_files *files, const char *flag, twin_output_kind kind,
                                  const char *path, const void *bytes, size_t length);

/* Applies the rule without declaring the output. `files` may be NULL, for no known inputs. */
twin_status twin_output_check(const twin_files *files, twin_output_kind kind, const char *path,
                              const void *bytes, size_t length);

/* Checks, and then writes as twin_file_write() does. The path "-" is standard output. */
twin_status twin_output_write(const twin_files *files, twin_output_kind kind, const char *path,
                              const void *bytes, size_t length);

/* Whether the path is "-", or another name of the file or pipe that standard output goes to. */
bool twin_output_is_standard(const char *path);

#endif
