/* What the benchmarks share. */
#ifndef TWIN_TESTS_FALLBACK_TOOLS_TOOL_H
#define TWIN_TESTS_FALLBACK_TOOLS_TOOL_H

#include "cltwin.h"

#include <stdio.h>
#include <stdlib.h>

static inline void must(twin_status status)
{
    if (status != TWIN_OK) {
        fprintf(stderr, "%s\n", twin_last_error());
        exit(2);
    }
}

static inline void *must_allocate(size_t count, size_t size)
{
    void *bytes = calloc(count, size);
    if (!bytes) {
        perror("calloc");
        exit(2);
    }
    return bytes;
}

static inline twin_kernel *must_kernel(twin_context *context, const char *source, const char *name)
{
    twin_program *program;
    twin_kernel *kernel;
    must(twin_program_create(&program, context, source, NULL));
    must(twin_kernel_create(&kernel, program, name));
    twin_program_destroy(program);
    return kernel;
}

/* The kernel then holds the only reference. */
static inline void must_set_buffer(twin_kernel *kernel, twin_context *context, const char *param,
                                   uint64_t size, const void *bytes)
{
    twin_buffer *buffer;
    must(twin_buffer_create(&buffer, context, size, bytes));
    must(twin_kernel_set(kernel, param, twin_arg_buffer(buffer)));
    twin_buffer_destroy(buffer);
}

#endif
