/* The whole work of a worker process: real devices, the twin and the simulated devices. */
#ifndef TWIN_DIFFCHECK_SERVE_H
#define TWIN_DIFFCHECK_SERVE_H

#include "core/status.h"

/* The blob of twin_worker_open() is a twin_emu_options. The only question of twin_worker_inspect()
 * is the empty one, which has the twin compile the kernel. The answer is empty unless it has to
 * interpret it instead, and then says why. Returns only on failure. */
twin_status twin_serve_parent(void);

#endif
