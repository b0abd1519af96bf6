/* The twin behind the back-end table. */
#include "emu/emu.h"

#include "core/os/memory.h"
#include "core/range.h"
#include "emu/run/launch.h"
#include "emu/run/plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Kernels in the field overrun a little, and get away with it on devices. */
    BUFFER_MARGIN = 4096,
    TYPICAL_GROUPS = 1024
};

typedef struct emu_backend {
    twin_backend base;
    twin_emu_options options;
    const twin_isa *isa;
} emu_backend;

static void close_backend(twin_backend *backend)
{
    free(backend);
}

twin_status twin_emu_buffer_wrap(twin_backend_buffer **out, void *bytes, uint64_t size)
{
    twin_emu_buffer *buffer = malloc(sizeof *buffer);
    *out = (twin_backend_buffer *)buffer;
    if (!buffer) {
        return twin_fail_memory();
    }
    *buffer = (twin_emu_buffer){.bytes = bytes, .size = size};
    return TWIN_OK;
}

void *twin_emu_buffer_bytes(twin_backend_buffer *buffer)
{
    return ((twin_emu_buffer *)buffer)->bytes;
}

static twin_status buffer_create(twin_backend *backend, twin_backend_buffer **out, uint64_t size)
{
    (void)backend;
    *out = NULL;
    uint8_t *block = size < SIZE_MAX / 2 ? calloc(1, size + TW_ALIGN + 2ul * BUFFER_MARGIN) : NULL;
    if (!block) {
        return twin_fail(TWIN_ERR_MEMORY, "no memory for a buffer of %zu bytes", (size_t)size);
    }
    twin_memory_advise_large(block, size);
    uint8_t *bytes = block + BUFFER_MARGIN + -(uintptr_t)block % TW_ALIGN;
    twin_status status = twin_emu_buffer_wrap(out, bytes, size);
    if (status != TWIN_OK) {
        free(block);
        return status;
    }
    ((twin_emu_buffer *)*out)->owned = block;
    return TWIN_OK;
}

static void buffer_destroy(twin_backend *backend, twin_backend_buffer *buffer)
{
    (void)backend;
    if (buffer) {
        free(((twin_emu_buffer *)buffer)->owned);
        free(buffer);
    }
}

static twin_status buffer_write(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                                uint64_t size, const void *bytes)
{
    (void)backend;
    memmove(((twin_emu_buffer *)buffer)->bytes + offset, bytes, size);
    return TWIN_OK;
}

static twin_status buffer_read(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                               uint64_t size, void *bytes)
{
    (void)backend;
    memmove(bytes, ((twin_emu_buffer *)buffer)->bytes + offset, size);
    return TWIN_OK;
}

static twin_status program_build(twin_backend *backend, twin_backend_program **out,
                                 const twin_source *source, twin_text *log)
{
    const emu_backend *emu = (emu_backend *)backend;
    twin_emu_program *program;
    twin_status status = twin_emu_program_create(&program, source, &emu->options, emu->isa, log);
    *out = (twin_backend_program *)program;
    return status;
}

static void program_destroy(twin_backend *backend, twin_backend_program *program)
{
    (void)backend;
    twin_emu_program_destroy((twin_emu_program *)program);
}

twin_module *twin_emu_program_module(twin_backend_program *program)
{
    return ((twin_emu_program *)program)->module;
}

twin_status twin_emu_program_prepare(twin_backend_program *program, const twin_call *call)
{
    twin_emu_program *own = (twin_emu_program *)program;
    size_t index;
    twin_status status = twin_emu_program_find(own, call->kernel, &index);
    if (status != TWIN_OK) {
        return status;
    }
    twin_call typical = *call;
    if (call->range.dims == 0 || twin_range_items(&call->range) == 0) {
        const uint64_t *local = twin_module_signature(own->module, index)->required_local;
        typical.range = (twin_range){.dims = 3};
        for (int d = 0; d < 3; d++) {
            typical.range.local[d] = local[d];
            typical.range.global[d] = (local[d] ? local[d] : 1) * (d ? 1 : TYPICAL_GROUPS);
        }
    }
    tw_launch launch;
    const tw_code *code;
    return twin_plan_launch(own, index, &typical, (twin_plan_memory){.no_alias = true}, &launch,
                            &code);
}

const char *twin_emu_program_warning(twin_backend_program *program)
{
    twin_emu_program *own = (twin_emu_program *)program;
    pthread_mutex_lock(&own->lock);
    const char *warning = own->warning;
    pthread_mutex_unlock(&own->lock);
    return warning;
}

static twin_status kernel_limits(twin_backend *backend, twin_backend_program *program,
                                 const char *kernel, twin_kernel_limits *out)
{
    const twin_emu_program *own = (twin_emu_program *)program;
    size_t index;
    twin_status status = twin_emu_program_find(own, kernel, &index);
    if (status == TWIN_OK) {
        const twin_kernel_facts *facts = twin_module_facts(own->module, index);
        *out = (twin_kernel_limits){.max_group_size = backend->profile.max_group_size,
                                    .local_bytes = facts->local_bytes,
                                    .private_bytes = facts->private_bytes};
    }
    return status;
}

static twin_status launch(twin_backend *backend, twin_backend_program *program,
                          const twin_call *call, twin_backend_buffer *const *buffers,
                          twin_launch_output *output)
{
    (void)backend;
    return twin_emu_launch((twin_emu_program *)program, call, buffers, output);
}

static const twin_backend_ops emu_ops = {
    .close = close_backend,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .buffer_write = buffer_write,
    .buffer_read = buffer_read,
    .program_build = program_build,
    .program_destroy = program_destroy,
    .kernel_limits = kernel_limits,
    .launch = launch,
};

twin_status twin_emu_open(twin_backend **out, const twin_emu_options *options)
{
    const twin_isa *isa;
    *out = NULL;
    twin_status status = twin_isa_choose(&isa);
    if (status != TWIN_OK) {
        return status;
    }
    emu_backend *emu = malloc(sizeof *emu);
    if (!emu) {
        return twin_fail_memory();
    }
    *emu = (emu_backend){
        .base = {.ops = &emu_ops, .profile = options->profile}, .options = *options, .isa = isa};
    *out = &emu->base;
    return TWIN_OK;
}
