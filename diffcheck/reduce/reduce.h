/* Shrinks a launch that fails, keeping the failure and keeping the kernel clean (docs/reduce.md).
 */
#ifndef TWIN_DIFFCHECK_REDUCE_H
#define TWIN_DIFFCHECK_REDUCE_H

#include "diffcheck/case/store.h"

#include <stdatomic.h>

typedef struct twin_reduce_size {
    size_t lines;          /* of the source */
    uint64_t items, bytes; /* of the range, and of all the memories */
} twin_reduce_size;

typedef struct twin_reduce_progress {
    const char *pass; /* what it is working on: "statements" */
    twin_reduce_size start, size;
    uint64_t tries, device_runs, steps; /* candidates; those that the device saw; those kept */
    double seconds;
} twin_reduce_progress;

typedef struct twin_reduce_request {
    twin_check_request
        check; /* of which only the launch, target, options and `macros_unknown` count */

    /* At least one, all isolated and for the same device. Each gets a thread of its own. */
    twin_runner *const *runners;
    size_t runner_count;

    /* The rest are optional. */
    const char *source_name; /* of the reduced source, in findings */
    double seconds;          /* the time budget; the last check may run past it */
    const atomic_bool *stop; /* once set, as by a signal's handler, the budget is spent */

    /* Called on the caller's thread as the work goes on. `better` is NULL, or has just become the
     * best so far and is valid during the call. A failure ends the reduction. */
    twin_status (*report)(void *context, const twin_reduce_progress *progress,
                          const twin_check_request *better);
    void *context;
} twin_reduce_request;

typedef struct twin_reduction {
    /* The smallest launch that twin_check() has confirmed, which may be the request's own. All NULL
     * if the request's launch does not fail; `result` then says what it does. */
    twin_check_request best;
    twin_result result;
    twin_check_outputs outputs;

    twin_reduce_progress progress;
    bool exhausted; /* it ran out of things to try, and not out of time */
    struct twin_candidate *candidate;
} twin_reduction;

/* Keeps the gravest finding of twin_check(): a wrong result, crash, hang or failed build of the
 * device, or a fault of the kernel. `out` may borrow from the request's `check`. The
 * caller releases it, whatever the status. */
twin_status twin_reduce(twin_reduction *out, const twin_reduce_request *request);
void twin_reduction_release(twin_reduction *reduction);

/* Writes the case FOLDER/NAME.json with its source, the standalone program NAME.c and the bug
 * report NAME.md. */
twin_status twin_reduction_write(const twin_reduction *reduction, const twin_store_target *target);

#endif
