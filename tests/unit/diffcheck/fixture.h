/* Cases from text, bound to kernels from text. JSON is written with ' for ". */
#ifndef TWIN_TESTS_DIFFCHECK_FIXTURE_H
#define TWIN_TESTS_DIFFCHECK_FIXTURE_H

#include "diffcheck/case/case.h"
#include "tests/tools/support/scratch.h"

typedef struct bound {
    twin_embedded_file files[4];
    twin_text json;
    twin_case *self;
    twin_profile profile;
    twin_module *module;
    twin_binding binding;
} bound;

/* The kernel is `k`, and `keys` are those after "source" and "kernel". A file in `files[2]` may be
 * set beforehand, with a name that sorts after "k.json". */
twin_status bound_load(bound *out, const char *source, const char *keys);

/* The same, for one work-item of an empty kernel with these parameters. It must succeed. */
void bound_args(bound *out, const char *params, const char *args);
const void *bound_bytes(const bound *self, size_t arg);
void bound_release(bound *self);

#endif
