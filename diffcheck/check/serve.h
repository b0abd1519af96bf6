/* The whole work of a worker process: real devices, the twin and the simulated devices. */
#ifndef TWIN_DIFFCHECK_SERVE_H
#define TWIN_DIFFCHECK_SERVE_H

#include "diffcheck/check/runner.h"
#include "opencl/worker.h"

/* The blob of twin_worker_open() is a twin_emu_options. The only question of twin_worker_inspect()
 * is the empty one, which has the twin compile the kernel. The answer is empty unless it has to
 * interpret it instead, and then says why. Returns only on failure. */
twin_status twin_serve_parent(void);

/* The parent's side: a runner's back ends, each in such a worker. `open_device` may be NULL. It
 * gets `worker`, which can be the first member of a larger record and must outlive the runner. */
twin_supplier twin_supplier_of_workers(twin_worker_options *worker,
                                       twin_status (*open_device)(void *, twin_backend **));

#endif
