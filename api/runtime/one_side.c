/* A launch on one side. */
#include "api/runtime/runtime.h"

#include "core/range.h"

/* Checks the call against the side's limits. A range gets a local size only where nobody else will
 * choose one, since OpenCL 1.2 wants a required size spelled out. */
static twin_status call_settle(twin_kernel *kernel, twin_side side, twin_bound_call *bound)
{
    const twin_program_view *program = &kernel->program->views[side];
    twin_backend *backend = kernel->program->context->backends[side];
    twin_kernel_view *view = &kernel->views[side];
    bool by_hand = side == TWIN_SIDE_HOST && kernel->hand_written.function;
    twin_range_rules rules = {.profile = &program->target,
                              .required_local = view->signature->required_local,
                              .non_uniform_groups = view->facts->non_uniform_groups};
    if (side == TWIN_SIDE_DEVICE) {
        bound->facts.unsupported = NULL;
    }
    twin_status status =
        twin_call_fits(&bound->call, view->signature, &bound->facts, &program->target);
    if (status == TWIN_OK && !by_hand && !view->has_limits) {
        backend = program->own_twin ? program->own_twin : backend;
        status =
            backend->ops->kernel_limits(backend, program->built, bound->call.kernel, &view->limits);
        view->has_limits = status == TWIN_OK;
    }
    rules.limits = by_hand ? NULL : &view->limits;
    status = status == TWIN_OK ? twin_range_check(&bound->call.range, &rules) : status;
    if (status != TWIN_OK) {
        return twin_fail(status, "kernel %s on %s: %s", bound->call.kernel, backend->profile.name,
                         twin_last_error());
    }
    if (rules.required_local[0]) {
        twin_range_choose_local(&bound->call.range, &rules);
    }
    return TWIN_OK;
}

twin_storage *const *twin_bound_call_storages(twin_bound_call *bound)
{
    for (size_t i = 0; i < bound->buffer_count; i++) {
        bound->storages[i] = bound->buffers[i]->storage;
    }
    return bound->storages;
}

twin_status twin_kernel_run_on_device(twin_kernel *kernel, twin_bound_call *bound)
{
    twin_backend *device = kernel->program->context->backends[TWIN_SIDE_DEVICE];
    for (size_t i = 0; i < bound->buffer_count; i++) {
        bound->handles[i] = bound->buffers[i]->on_device;
    }
    twin_launch_output output = {0};
    twin_status status = device->ops->launch(device, kernel->program->views[TWIN_SIDE_DEVICE].built,
                                             &bound->call, bound->handles, &output);
    kernel->last.printed = output.printed;
    kernel->last.printed_elsewhere = output.printed_elsewhere;
    kernel->last.run.device_seconds = output.seconds;
    return status;
}

static twin_status run_on_host(twin_kernel *kernel, twin_bound_call *bound)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        status = bound->written[i] ? twin_buffer_thaw(bound->buffers[i], true) : TWIN_OK;
    }
    twin_launch_output output = {0};
    if (status == TWIN_OK) {
        status = twin_program_run(
            kernel->program, (twin_host_run){.hand_written = kernel->hand_written}, &bound->call,
            twin_bound_call_storages(bound), bound->buffer_count, &output);
    }
    twin_run *run = &kernel->last.run;
    kernel->last.printed = output.printed;
    run->engine = output.engine;
    run->engine_note = output.engine_note;
    run->host_seconds = output.seconds;
    return status;
}

static twin_status call_run(twin_kernel *kernel, twin_side side, twin_bound_call *bound)
{
    twin_status status = twin_bound_call_bring(bound, side);
    if (status != TWIN_OK) {
        return status;
    }
    bool on_host = side == TWIN_SIDE_HOST;
    status = on_host ? run_on_host(kernel, bound) : twin_kernel_run_on_device(kernel, bound);

    /* A failed launch may have written a part, so the other side's copy stands where there is one.
     * Under a policy, a buffer may be left to the device only with the journal's knowledge. */
    twin_side other = on_host ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST;
    bool undoes = status != TWIN_OK && !kernel->program->context->has_policy;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        twin_buffer *buffer = bound->buffers[i];
        if (bound->written[i]) {
            twin_buffer_changed(buffer, undoes && buffer->current[other] ? other : side);
        }
    }
    return status;
}

twin_status twin_kernel_launch_on(twin_kernel *kernel, twin_side side, const twin_range *range)
{
    if (!kernel->program->context->backends[side]) {
        return twin_fail(TWIN_ERR_NO_DEVICE,
                         "the launch is for the device, and the context has none");
    }
    twin_bound_call bound;
    twin_status status = twin_kernel_bind(kernel, side, range, &bound);
    status = status == TWIN_OK ? twin_program_build(kernel->program, side) : status;
    status = status == TWIN_OK ? call_settle(kernel, side, &bound) : status;
    status = status == TWIN_OK ? call_run(kernel, side, &bound) : status;
    twin_arena_release(&bound.arena);
    if (status == TWIN_OK) {
        kernel->last.run.kept = side == TWIN_SIDE_HOST ? TWIN_MODE_HOST : TWIN_MODE_DEVICE;
        kernel->last.run.reason =
            side == TWIN_SIDE_HOST ? "it ran on the host alone" : "it ran on the device alone";
    }
    return status;
}
