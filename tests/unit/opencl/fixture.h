/* What the tests of devices and workers share. */
#ifndef TWIN_TESTS_OPENCL_FIXTURE_H
#define TWIN_TESTS_OPENCL_FIXTURE_H

#include "opencl/worker.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

#include <criterion/criterion.h>

extern const twin_worker_options fixture_worker;

/* PoCL, in a worker. */
twin_backend *fixture_pocl(void);

twin_backend_program *fixture_build(twin_backend *backend, const char *text);
twin_backend_buffer *fixture_buffer(twin_backend *backend, const void *bytes, uint64_t size);

/* Reads the buffer, and destroys it. */
void fixture_collect(twin_backend *backend, twin_backend_buffer *buffer, void *bytes,
                     uint64_t size);

/* One group of `items`. */
twin_call fixture_call(const char *kernel, uint64_t items, const twin_arg *args, size_t count);
twin_arg fixture_part(size_t memory, uint64_t offset, uint64_t size);

#endif
