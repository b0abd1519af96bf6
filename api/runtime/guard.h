/* One launch under a policy: guard.c sends it somewhere, and verify.c compares the two sides. */
#ifndef TWIN_API_RUNTIME_GUARD_H
#define TWIN_API_RUNTIME_GUARD_H

#include "api/runtime/runtime.h"

typedef struct twin_guarded_launch {
    twin_context *context;
    twin_kernel *kernel;
    twin_check_options checks;
    twin_bound_call bound; /* for the device, and so for the twin that sees the source as it does */
    twin_cause cause;      /* what the application is to be told */
} twin_guarded_launch;

/* Whether the kernel has a twin, translated or hand-written. */
bool twin_guarded_launch_has_twin(const twin_guarded_launch *guarded);

/* The device has run the launch on what the host still holds, and left `from_device` in the
 * buffers. Has the checker judge that, and gives the buffers the results that stand; a storage that
 * they take is replaced by NULL. The check began at the time `start`. */
twin_status twin_guarded_launch_verify(twin_guarded_launch *guarded, twin_storage **from_device,
                                       double start);

/* Gives the written buffers the device's results, likewise. */
void twin_guarded_launch_keep_device(twin_guarded_launch *guarded, twin_storage **results);

#endif
