/* Back ends in processes of their own, so that a crash or a hang is only a failed call. */
#ifndef TWIN_OPENCL_WORKER_H
#define TWIN_OPENCL_WORKER_H

#include "core/arena.h"
#include "opencl/device.h"

typedef struct twin_worker_options {
    const char *const *command; /* the argv, up to a NULL, of a program that serves: see below */
    double seconds;             /* the time limit of each call; 0 for none */
    const char *const *environment; /* for workers that load a driver: see core/os/process.h */

    /* Optional. Asked before a driver's devices are listed; a failure leaves the driver out. */
    twin_status (*admit)(void *context, const char *driver);
    void *admit_context;
} twin_worker_options;

/* Finds the program `cltwin-worker`: $CLTWIN_WORKER, else `named`, else beside the file that holds
 * this code or in its libexec, else at `hint`, else where it was to be installed. Either may be
 * NULL. Failure is TWIN_ERR_IO. The command is in the arena, which must have no `escape`. */
twin_status twin_worker_find(twin_arena *arena, const char *named, const char *hint,
                             twin_worker_options *out);

/* The path of another of cltwin's programs or modules, as it was built or installed. NULL, with a
 * message, if it is missing. */
const char *twin_part_find(twin_arena *arena, const char *name);

/* Like twin_device_list_create(), with a process for each driver, since drivers clash in one.
 * Those that crash or hang are listed as failures. */
twin_status twin_worker_list_devices(twin_device_list *out, const twin_worker_options *options);

/* The same for these drivers, each an .icd file or a library. */
twin_status twin_worker_list_drivers(twin_device_list *out, const twin_worker_options *options,
                                     const char *const *drivers, size_t count);

/* Both give a back end whose every call runs in the worker. If that dies, the call fails with
 * TWIN_ERR_CRASH, naming the signal and the stage; past the time limit it is killed, and the call
 * fails with TWIN_ERR_TIMEOUT. Later calls fail likewise: destroy the buffers and programs, close
 * the back end and open another. Nothing that the worker prints reaches this process's streams. */
twin_status twin_worker_open_device(twin_backend **out, const twin_worker_options *options,
                                    const twin_device_entry *device);

/* `blob` goes to the `open` of the worker's twin_worker_service. */
twin_status twin_worker_open(twin_backend **out, const twin_worker_options *options,
                             const void *blob, size_t size);

/* The rest take only a back end that those two gave. */

bool twin_worker_is_lost(const twin_backend *worker);
void twin_worker_set_time_limit(twin_backend *worker, double seconds);

/* When a call first reaches its time limit, `extend` is asked how many seconds longer it may take.
 * It must not use this back end. NULL ends the asking. */
void twin_worker_set_extension(twin_backend *worker, double (*extend)(void *context),
                               void *context);

/* A launch with a question attached, for what the back-end table has no entry for. The worker's
 * `inspect` gets the same arguments, and what it appends to `answer` is appended here. */
twin_status twin_worker_inspect(twin_backend *worker, twin_backend_program *program,
                                const twin_call *call, twin_backend_buffer *const *buffers,
                                const void *question, size_t size, twin_text *answer);

/* What a worker offers beyond real devices. Any entry may be NULL. */
typedef struct twin_worker_service {
    /* `blob` is aligned for any type. */
    twin_status (*open)(twin_backend **out, const void *blob, size_t size);

    /* For the back ends of `open`: a buffer over the shared memory itself, which saves a copy. */
    twin_status (*buffer_wrap)(twin_backend_buffer **out, void *bytes, uint64_t size);

    twin_status (*inspect)(twin_backend *backend, twin_backend_program *program,
                           const twin_call *call, twin_backend_buffer *const *buffers,
                           const void *question, size_t size, twin_text *answer);
} twin_worker_service;

/* The whole work of the program that `command` names. Returns only on failure. */
twin_status twin_worker_serve(const twin_worker_service *service);

#endif
