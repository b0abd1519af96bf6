/* Runs launches on one device and on the twin's variants, through back ends that the caller
 * supplies. It keeps them open and their programs built, and reopens one that crashed or hung. */
#ifndef TWIN_DIFFCHECK_RUNNER_H
#define TWIN_DIFFCHECK_RUNNER_H

#include "diffcheck/check/deadlines.h"
#include "emu/emu.h"

/* Where back ends come from: this process, or workers. */
typedef struct twin_supplier {
    void *context;

    /* Optional: twin_emu_open(). */
    twin_status (*open_twin)(void *context, twin_backend **out, const twin_emu_options *options);

    /* NULL where there is no device. */
    twin_status (*open_device)(void *context, twin_backend **out);

    /* Optional: the back end's own `close`. For a caller that only lends its back ends. */
    void (*close)(void *context, twin_backend *backend);

    /* Optional: no limits. Sets how long each later call of this back end may take. */
    void (*set_time_limit)(void *context, twin_backend *backend, double seconds);

    /* Optional: it happens in the launch. Has a twin compile a kernel, as
     * twin_emu_program_prepare() does, so that the launch's time limit need not allow for that. */
    twin_status (*prepare_twin)(void *context, twin_backend *backend, twin_backend_program *program,
                                const twin_call *call, twin_backend_buffer *const *buffers);
} twin_supplier;

typedef enum twin_run_step {
    TWIN_STEP_NONE, /* it has not been run */
    TWIN_STEP_OPEN,
    TWIN_STEP_BUILD,
    TWIN_STEP_FIT, /* the built kernel's limits against the launch: TWIN_ERR_UNSUPPORTED */
    TWIN_STEP_COPY,
    TWIN_STEP_LAUNCH,
    TWIN_STEP_DONE
} twin_run_step;

/* What one run of a launch left. A zeroed one has not been run. */
typedef struct twin_outcome {
    twin_run_step step; /* DONE, or the one that failed */
    twin_status status;
    twin_text error, build_log;
    twin_text printed;
    bool printed_elsewhere;  /* as in twin_launch_output */
    double seconds, delay;   /* as in twin_launch_output */
    twin_engine engine;      /* of a twin in this process */
    const char *engine_note; /* likewise; it lasts until the runner's next run */

    /* When DONE, each memory's new contents, or NULL for one that the kernel left as it was. */
    void **changed;
    size_t memory_count;
} twin_outcome;

/* An outcome that is DONE and has changed nothing. The caller releases it, whatever the status. */
twin_status twin_outcome_create(twin_outcome *out, const twin_launch *launch);

/* Makes a copy of `bytes` a memory's new contents, and returns it. NULL for want of memory. */
void *twin_outcome_set(twin_outcome *outcome, const twin_launch *launch, size_t memory,
                       const void *bytes);

/* A memory's contents after a run that is DONE. */
const void *twin_outcome_bytes(const twin_outcome *outcome, const twin_launch *launch,
                               size_t memory);
void twin_outcome_release(twin_outcome *outcome);

/* Used by one thread at a time. */
typedef struct twin_runner twin_runner;

twin_status twin_runner_create(twin_runner **out, const twin_supplier *supplier);
void twin_runner_destroy(twin_runner *runner);
bool twin_runner_has_device(const twin_runner *runner);

/* The next run opens the device afresh, with nothing that earlier launches left in it. */
void twin_runner_close_device(twin_runner *runner);

/* Whether a kernel that crashes or hangs leaves this process unharmed. */
bool twin_runner_is_isolated(const twin_runner *runner);

/* Runs the launch on that variant of the twin or, if `twin` is NULL, on the device. A failure is
 * an outcome like any other. The launch's memories are not changed. */
void twin_runner_run(twin_runner *runner, const twin_emu_options *twin, const twin_launch *launch,
                     twin_time_limits limits, twin_outcome *out);

/* Builds the launch's kernel on the device, for its limits. `failure` stays zeroed if that works.
 */
void twin_runner_kernel_limits(twin_runner *runner, const twin_launch *launch, double seconds,
                               twin_kernel_limits *limits, twin_outcome *failure);

/* The source, parsed for a target, as twin_module_create() gives it. The module is the runner's,
 * and lasts for seven more calls at least. */
twin_status twin_runner_parse(twin_runner *runner, const twin_source *source,
                              const twin_profile *target, const twin_module **out);

/* twin_device_probe_macros() on the device. */
twin_status twin_runner_probe_macros(twin_runner *runner, const char *options,
                                     const char *const *names, size_t count, double seconds,
                                     twin_profile *profile);

#endif
