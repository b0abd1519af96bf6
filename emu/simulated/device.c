/* A simulated device behind the back-end table: the twin, and the faults of a driver around it. */
#include "emu/simulated/simulated.h"

#include "emu/simulated/fields.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct simulated_device {
    twin_backend base;
    twin_backend *twin;
    twin_defect fault;
    uint32_t sound_launches;
    atomic_uint_fast64_t launches;
} simulated_device;

static twin_backend *twin_of(twin_backend *backend)
{
    return ((simulated_device *)backend)->twin;
}

/* A simulated device is faulty and not unusable, so it runs the kernel that tells the two apart. */
static bool is_trivial(const char *text, size_t length)
{
    return memmem(text, length, TWIN_TRIVIAL_KERNEL, strlen(TWIN_TRIVIAL_KERNEL)) != NULL;
}

static twin_status check_present(twin_backend *backend)
{
    simulated_device *self = (simulated_device *)backend;
    if (self->fault == TWIN_DEFECT_DEVICE_LOST && self->launches > self->sound_launches) {
        return twin_fail(TWIN_ERR_DEVICE, "the device is lost (simulated)");
    }
    return TWIN_OK;
}

static void close_device(twin_backend *backend)
{
    twin_of(backend)->ops->close(twin_of(backend));
    free(backend);
}

static twin_status buffer_create(twin_backend *backend, twin_backend_buffer **out, uint64_t size)
{
    twin_backend *twin = twin_of(backend);
    twin_status status = check_present(backend);
    *out = NULL;
    return status == TWIN_OK ? twin->ops->buffer_create(twin, out, size) : status;
}

static void buffer_destroy(twin_backend *backend, twin_backend_buffer *buffer)
{
    twin_of(backend)->ops->buffer_destroy(twin_of(backend), buffer);
}

static twin_status buffer_write(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                                uint64_t size, const void *bytes)
{
    twin_backend *twin = twin_of(backend);
    twin_status status = check_present(backend);
    return status == TWIN_OK ? twin->ops->buffer_write(twin, buffer, offset, size, bytes) : status;
}

static twin_status buffer_read(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                               uint64_t size, void *bytes)
{
    twin_backend *twin = twin_of(backend);
    twin_status status = check_present(backend);
    return status == TWIN_OK ? twin->ops->buffer_read(twin, buffer, offset, size, bytes) : status;
}

static void program_destroy(twin_backend *backend, twin_backend_program *program)
{
    twin_of(backend)->ops->program_destroy(twin_of(backend), program);
}

static twin_status program_build(twin_backend *backend, twin_backend_program **out,
                                 const twin_source *source, twin_text *log)
{
    twin_backend *twin = twin_of(backend);
    twin_status status = check_present(backend);
    *out = NULL;
    if (status == TWIN_OK && ((simulated_device *)backend)->fault == TWIN_DEFECT_FAILED_BUILD &&
        !is_trivial(source->units[0].files[0].text, source->units[0].files[0].length)) {
        status = twin_fail(TWIN_ERR_BUILD, "internal compiler error (simulated)");
        if (log) {
            twin_text_format(log, "error: %s\n", twin_last_error());
        }
    }
    return status == TWIN_OK ? twin->ops->program_build(twin, out, source, log) : status;
}

static twin_status kernel_limits(twin_backend *backend, twin_backend_program *program,
                                 const char *kernel, twin_kernel_limits *out)
{
    twin_backend *twin = twin_of(backend);
    twin_status status = check_present(backend);
    return status == TWIN_OK ? twin->ops->kernel_limits(twin, program, kernel, out) : status;
}

static twin_status launch(twin_backend *backend, twin_backend_program *program,
                          const twin_call *call, twin_backend_buffer *const *buffers,
                          twin_launch_output *output)
{
    simulated_device *self = (simulated_device *)backend;
    bool strikes =
        !is_trivial(call->kernel, strlen(call->kernel)) && self->launches++ >= self->sound_launches;
    if (strikes && self->fault == TWIN_DEFECT_CRASH) {
        raise(SIGSEGV);
        /* The program's handler returned, or it blocks the signal. */
        return twin_fail(TWIN_ERR_CRASH, "the driver crashed (simulated)");
    }
    if (strikes && self->fault == TWIN_DEFECT_HANG) {
        for (;;) {
            pause();
        }
    }
    if (self->fault == TWIN_DEFECT_SHIFTED_FIELDS) {
        return twin_launch_shifted((twin_emu_program *)program, call, buffers, output);
    }
    twin_status status = check_present(backend);
    return status == TWIN_OK ? self->twin->ops->launch(self->twin, program, call, buffers, output)
                             : status;
}

static const twin_backend_ops simulated_ops = {
    .close = close_device,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .buffer_write = buffer_write,
    .buffer_read = buffer_read,
    .program_build = program_build,
    .program_destroy = program_destroy,
    .kernel_limits = kernel_limits,
    .launch = launch,
};

twin_status twin_simulation_open(twin_backend **out, const twin_emu_options *options)
{
    if (options->fault == TWIN_DEFECT_NONE) {
        return twin_emu_open(out, options);
    }
    *out = NULL;
    simulated_device *self = malloc(sizeof *self);
    if (!self) {
        return twin_fail_memory();
    }
    *self = (simulated_device){.base = {&simulated_ops, options->profile},
                               .fault = options->fault,
                               .sound_launches = options->sound_launches};
    twin_emu_options own = *options;
    if (own.fault == TWIN_DEFECT_DROPPED_BARRIER) {
        /* Lanes run in lock-step, which would hide the fault in small groups. */
        own.emitter = TWIN_EMITTER_PLAIN;
    }
    twin_status status = twin_emu_open(&self->twin, &own);
    if (status != TWIN_OK) {
        free(self);
        return status;
    }
    *out = &self->base;
    return TWIN_OK;
}
