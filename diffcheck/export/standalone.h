/* A launch as a C program that needs only OpenCL, and the outputs that such a program saves
 * (docs/reduce.md). */
#ifndef TWIN_DIFFCHECK_STANDALONE_H
#define TWIN_DIFFCHECK_STANDALONE_H

#include "diffcheck/check/check.h"
#include "emu/run/cache.h"

/* A launch that means the same on any machine: it has a local size, reads no file, and leaves no
 * #if to the device. It borrows from the launch that it was made of. */
typedef struct twin_portable_launch {
    twin_launch launch;
    twin_cache_key key;
    twin_arena arena;
} twin_portable_launch;

/* A hash of the source, range and arguments, which no release may change. The arena's `escape` is
 * set. */
twin_cache_key twin_launch_key(twin_arena *arena, const twin_launch *launch);

/* Conditionals are settled as for the request's target, unless `keeps_conditionals`. The caller
 * releases `out`, whatever the status. */
twin_status twin_portable_launch_create(twin_portable_launch *out,
                                        const twin_check_request *request, bool keeps_conditionals);
void twin_portable_launch_release(twin_portable_launch *self);

typedef struct twin_standalone_request {
    const twin_check_request *check; /* for the kernel, its target and what the user assumes */
    const twin_portable_launch *portable;
    uint64_t seed;   /* goes into the saved outputs */
    bool has_failed; /* on the target, which the program therefore prefers */
} twin_standalone_request;

/* Appends the program, with what the specification allows the kernel to leave in memory. `doubt`,
 * which may be NULL, gets the reason why the program can blame no device, if there is one. */
twin_status twin_standalone_write(twin_text *out, const twin_standalone_request *request,
                                  twin_text *doubt);

enum {
    TWIN_OUTPUTS_FORMAT = 1
};

/* What such a program has saved. */
typedef struct twin_saved_outputs {
    twin_cache_key key;
    uint64_t seed;
    twin_profile device;

    const char *path;
    struct twin_saved_record *records;
    size_t record_count;
    twin_arena arena;
} twin_saved_outputs;

/* Refuses a file that is of another kind or format, cut short or altered. The caller releases
 * `out`, whatever the status. */
twin_status twin_saved_outputs_load(twin_saved_outputs *out, const char *path);
void twin_saved_outputs_release(twin_saved_outputs *self);

/* What the device did, for twin_check(). Refuses the outputs of another launch. The caller releases
 * `out`, whatever the status. */
twin_status twin_saved_outputs_replay(const twin_saved_outputs *self,
                                      const twin_portable_launch *portable, twin_outcome *out);

#endif
