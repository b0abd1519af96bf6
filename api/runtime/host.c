/* Running a call on the host: on the translated twin, or on the back end over a hand-written one.
 */
#include "api/runtime/runtime.h"

#include "core/os/machine.h"
#include "core/range.h"

#include <stdlib.h>
#include <string.h>

struct twin_host_call {
    const twin_call *call;
    twin_backend_buffer *const *buffers;
};

/* It is a part of its context. */
static void close_backend(twin_backend *backend)
{
    (void)backend;
}

static twin_status program_build(twin_backend *backend, twin_backend_program **out,
                                 const twin_source *source, twin_text *log)
{
    (void)source;
    (void)log;
    *out = (twin_backend_program *)backend;
    return TWIN_OK;
}

static void program_destroy(twin_backend *backend, twin_backend_program *program)
{
    (void)backend;
    (void)program;
}

static twin_status kernel_limits(twin_backend *backend, twin_backend_program *program,
                                 const char *kernel, twin_kernel_limits *out)
{
    (void)backend;
    (void)program;
    (void)kernel;
    *out = (twin_kernel_limits){.max_group_size = UINT64_MAX};
    return TWIN_OK;
}

static twin_status launch(twin_backend *backend, twin_backend_program *program,
                          const twin_call *call, twin_backend_buffer *const *buffers,
                          twin_launch_output *output)
{
    (void)program;
    twin_hand_written current = ((twin_hand_written_backend *)backend)->current;
    double start = twin_clock_now();
    twin_status status = current.function(&(twin_host_call){call, buffers}, current.user);
    if (output) {
        output->seconds = twin_clock_now() - start;
    }
    if (status != TWIN_OK) {
        return twin_fail(status, "the hand-written twin of %s failed with status %d", call->kernel,
                         (int)status);
    }
    return TWIN_OK;
}

void twin_hand_written_open(twin_hand_written_backend *self, const twin_backend *twin)
{
    self->ops = *twin->ops;
    self->ops.close = close_backend;
    self->ops.program_build = program_build;
    self->ops.program_destroy = program_destroy;
    self->ops.kernel_limits = kernel_limits;
    self->ops.launch = launch;
    self->backend = (twin_backend){&self->ops, twin->profile};
}

const twin_range *twin_host_range(const twin_host_call *call)
{
    return &call->call->range;
}

void *twin_host_arg(const twin_host_call *call, size_t index)
{
    if (index >= call->call->arg_count) {
        return NULL;
    }
    const twin_arg *arg = &call->call->args[index];
    if (arg->kind == TWIN_PARAM_SAMPLER) {
        return (void *)&arg->sampler;
    }
    return arg->memory == TWIN_NO_MEMORY
               ? (void *)arg->value
               : (char *)twin_emu_buffer_bytes(call->buffers[arg->memory]) + arg->offset;
}

uint64_t twin_host_arg_size(const twin_host_call *call, size_t index)
{
    if (index >= call->call->arg_count) {
        return 0;
    }
    const twin_arg *arg = &call->call->args[index];
    return arg->kind == TWIN_PARAM_SAMPLER ? sizeof arg->sampler : arg->size;
}

const twin_image_layout *twin_host_arg_image(const twin_host_call *call, size_t index)
{
    bool is_image =
        index < call->call->arg_count && call->call->args[index].kind == TWIN_PARAM_IMAGE;
    return is_image ? &call->call->args[index].image : NULL;
}

/* The translated twin that suits the launch: the program's own, or one that is derived from it. */
static twin_status twin_choose(twin_program *program, twin_host_run how, const twin_call *call,
                               twin_storage *const *storages, size_t count, twin_derived *derived,
                               twin_backend_program **out)
{
    twin_status status = twin_derived_examine(derived, program, call, storages, count, false);
    /* An embedded twin may be all that the machine can run at speed. */
    bool covers = how.taken && derived->covering && !program->source.units[0].embedded;
    *out = derived->in_lockstep ? derived->in_lockstep
           : covers             ? derived->covering
                                : program->views[TWIN_SIDE_HOST].built;
    return status;
}

twin_status twin_program_run(twin_program *program, twin_host_run how, const twin_call *call,
                             twin_storage *const *storages, size_t count,
                             twin_launch_output *output)
{
    const twin_program_view *view = &program->views[TWIN_SIDE_HOST];
    twin_context *context = program->context;
    twin_backend *backend = context->backends[TWIN_SIDE_HOST];
    twin_backend_program *built = NULL;
    twin_derived *derived = NULL;
    twin_call settled = *call;
    if (how.hand_written.function) {
        context->hand_written.current = how.hand_written;
        backend = &context->hand_written.backend;
        twin_range_choose_local(&settled.range, &(twin_range_rules){.profile = &view->target});
    } else {
        twin_status status = twin_program_find_derived(program, call->kernel, &derived);
        status = status == TWIN_OK
                     ? twin_choose(program, how, call, storages, count, derived, &built)
                     : status;
        if (status != TWIN_OK) {
            return status;
        }
    }
    twin_backend_buffer **handles =
        (twin_backend_buffer **)calloc(count + 1, sizeof(twin_backend_buffer *));
    if (!handles) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < count; i++) {
        handles[i] = storages[i]->handle;
    }
    twin_status status = how.few ? twin_emu_launch_few(built, call, handles, *how.few, output)
                                 : backend->ops->launch(backend, built, &settled, handles, output);
    if (derived && built == derived->covering) {
        twin_emu_coverage_take(built, how.taken);
    }
    free((void *)handles);
    return status;
}
