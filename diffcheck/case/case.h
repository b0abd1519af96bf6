/* Case files (docs/cases.md). A case names a kernel and describes its arguments without their
 * types; binding it to the kernel's signature on one target gives a launch. */
#ifndef TWIN_DIFFCHECK_CASE_H
#define TWIN_DIFFCHECK_CASE_H

#include "core/embed.h"
#include "diffcheck/check/check.h"
#include "emu/run/cache.h"

enum {
    TWIN_CASE_FORMAT = 1,
    TWIN_DEFAULT_SEED = 1,
    TWIN_MAX_TEXT_BYTES = 256 << 20 /* of a case file or a source */
};

typedef struct twin_case {
    const char *path;
    const char *name; /* the file's, without its extension */
    twin_source source;
    const char *kernel;
    twin_range range;
    uint64_t seed;
    twin_tolerance tolerance;
    twin_assumptions assumed;
    const char *suppressions; /* never NULL */

    twin_arena arena;
    struct json_t *root;
    const twin_embedded_file *files;
} twin_case;

/* Reads a case and its sources: from disk, or from `files` unless that is NULL. Every message
 * names the file, the place in it and the cause. */
twin_status twin_case_load(twin_case **out, const char *path, const twin_embedded_file *files);

/* The same from a document, of which it keeps a reference, as if that had been read at `path`. */
twin_status twin_case_create(twin_case **out, struct json_t *root, const char *path,
                             const twin_embedded_file *files);
void twin_case_destroy(twin_case *self);

/* The paths of the data files that it names, in an arena whose `escape` is set. */
const char **twin_case_data_files(const twin_case *self, twin_arena *arena, size_t *count);

/* A hash of the case file, its sources with their headers, and its data files. */
twin_status twin_case_fingerprint(const twin_case *self, twin_arena *arena, twin_cache_key *out);

/* A case's launch for one target. It borrows from the case and the signature. */
typedef struct twin_binding {
    twin_launch launch;
    const twin_arg_check *args; /* one for each argument */
    twin_arena arena;
} twin_binding;

/* The caller releases `out`, whatever the status. */
twin_status twin_case_bind(twin_binding *out, const twin_case *self,
                           const twin_signature *signature, uint64_t seed);
void twin_binding_release(twin_binding *binding);

#endif
