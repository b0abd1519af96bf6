/* The checker in a process of its own, for one launch that a device has already run. Its time and
 * memory are then not the application's, and it can be ended at any moment. */
#ifndef TWIN_DIFFCHECK_JUDGE_JUDGE_H
#define TWIN_DIFFCHECK_JUDGE_JUDGE_H

#include "diffcheck/check/check.h"
#include "emu/run/cache.h"
#include "opencl/worker.h"

/* The argument with which the worker program is to call twin_judge_process_serve(). */
#define TWIN_JUDGE_ARGUMENT "--judge"

typedef struct twin_judge_process twin_judge_process;

/* What a judge is told beside the request. */
typedef struct twin_judge_process_options {
    twin_cache_key program;      /* by twin_trust_program_key(), in case a header has changed */
    twin_device_entry device;    /* to question, in a worker of the judge's own */
    twin_emu_options simulation; /* in its place, if that has a fault */
    bool is_urgent;              /* otherwise it gives way to other processes */
} twin_judge_process_options;

/* The memory that twin_judge_process_create() takes for a launch. */
uint64_t twin_judge_process_bytes(const twin_launch *launch);

/* Copies all that it needs of the request, which has `observed` and no hand-written twin. */
twin_status twin_judge_process_create(twin_judge_process **out, const twin_check_request *request,
                                      const twin_judge_process_options *options);

/* Starts the process if need be, and waits for its verdict until the deadline, which may be past.
 * False if there is none by then. Otherwise `*status` is twin_check()'s, or says how the process
 * failed, and the caller releases `result`. */
bool twin_judge_process_await(twin_judge_process *judge, const twin_worker_options *worker,
                              double deadline, twin_status *status, twin_result *result);

/* How long the process took to reach its verdict. */
double twin_judge_process_seconds(const twin_judge_process *judge);

/* Ends the process. Accepts NULL. */
void twin_judge_process_destroy(twin_judge_process *judge);

/* The whole work of that process, which is the worker program at this path. */
twin_status twin_judge_process_serve(const char *program);

#endif
