/* Where a launch goes, and a launch on one side. */
#include "api/runtime/runtime.h"

#include "core/range.h"

/* Checks the call against the side's limits. A range gets a local size only where nobody else will
 * choose one: OpenCL 1.2 wants a required size spelled out, and a hand-written twin gets one. */
static twin_status call_settle(twin_kernel *kernel, twin_side side, bool by_hand,
                               twin_bound_call *bound)
{
    const twin_program_view *program = &kernel->program->views[side];
    twin_backend *backend = kernel->program->context->backends[side];
    twin_kernel_view *view = &kernel->views[side];
    twin_range_rules rules = {.profile = &program->target,
                              .required_local = view->signature->required_local,
                              .non_uniform_groups = view->facts->non_uniform_groups};
    if (side == TWIN_SIDE_DEVICE) {
        bound->facts.unsupported = NULL;
    }
    twin_status status =
        twin_call_fits(&bound->call, view->signature, &bound->facts, &program->target);
    if (status == TWIN_OK && !by_hand && !view->has_limits) {
        status =
            backend->ops->kernel_limits(backend, program->built, bound->call.kernel, &view->limits);
        view->has_limits = status == TWIN_OK;
    }
    rules.limits = by_hand ? NULL : &view->limits;
    status = status == TWIN_OK ? twin_range_check(&bound->call.range, &rules) : status;
    if (status != TWIN_OK) {
        return twin_fail(status, "kernel %s on %s: %s", bound->call.kernel, program->target.name,
                         twin_last_error());
    }
    if (by_hand || rules.required_local[0]) {
        twin_range_choose_local(&bound->call.range, &rules);
    }
    return TWIN_OK;
}

static twin_status call_run(twin_kernel *kernel, twin_side side, bool by_hand,
                            twin_bound_call *bound)
{
    twin_context *context = kernel->program->context;
    twin_run *run = &kernel->last.run;
    twin_backend_buffer **handles =
        TWIN_NEW_ARRAY(&bound->arena, twin_backend_buffer *, bound->buffer_count);
    twin_status status = handles ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        twin_buffer *buffer = bound->buffers[i];
        status = twin_buffer_bring(buffer, side, &run->bytes_moved);
        handles[i] = by_hand ? (twin_backend_buffer *)buffer->bytes : buffer->handles[side];
    }
    if (status != TWIN_OK) {
        return status;
    }
    twin_backend *backend = by_hand ? &context->stand_in.backend : context->backends[side];
    twin_launch_output output = {0};
    status = backend->ops->launch(backend, kernel->program->views[side].built, &bound->call,
                                  handles, &output);
    kernel->last.printed = output.printed;
    run->engine = output.engine;
    run->engine_note = output.engine_note;
    *(side == TWIN_SIDE_HOST ? &run->host_seconds : &run->device_seconds) = output.seconds;

    /* A failed launch may have written a part, so the other side's copy stands where there is one.
     */
    twin_side other = side == TWIN_SIDE_HOST ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        twin_buffer *buffer = bound->buffers[i];
        if (bound->written[i]) {
            twin_buffer_changed(buffer, status != TWIN_OK && buffer->current[other] ? other : side);
        }
    }
    return status;
}

static twin_status launch_on(twin_kernel *kernel, twin_mode mode, const twin_range *range)
{
    twin_side side = mode == TWIN_MODE_HOST ? TWIN_SIDE_HOST : TWIN_SIDE_DEVICE;
    if (!kernel->program->context->backends[side]) {
        return twin_fail(TWIN_ERR_NO_DEVICE,
                         "the launch is for the device, and the context has none");
    }
    bool by_hand = side == TWIN_SIDE_HOST && kernel->stand_in.function;
    twin_bound_call bound;
    twin_status status = twin_kernel_bind(kernel, side, range, &bound);
    status = status == TWIN_OK ? twin_program_build(kernel->program, side) : status;
    status = status == TWIN_OK ? call_settle(kernel, side, by_hand, &bound) : status;
    status = status == TWIN_OK ? call_run(kernel, side, by_hand, &bound) : status;
    twin_arena_release(&bound.arena);
    if (status == TWIN_OK) {
        kernel->last.run.kept = mode;
        kernel->last.run.reason =
            side == TWIN_SIDE_HOST ? "it ran on the host alone" : "it ran on the device alone";
    }
    return status;
}

static twin_status launch(twin_kernel *kernel, const twin_range *range,
                          const twin_launch_options *given)
{
    twin_context *context = kernel->program->context;
    twin_launch_options options;
    twin_status status = twin_options_read(&options, sizeof options, given, "twin_launch_options");
    status = status == TWIN_OK ? twin_mode_check(options.mode) : status;
    if (status != TWIN_OK) {
        return status;
    }
    if (!(options.tolerance.relative >= 0 && options.tolerance.absolute >= 0)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a tolerance must be 0 or more");
    }
    context->stand_in.current = kernel->stand_in;
    twin_mode mode = options.mode == TWIN_MODE_DEFAULT ? context->mode : options.mode;
    return mode == TWIN_MODE_BOTH ? twin_kernel_compare(kernel, range, &options)
                                  : launch_on(kernel, mode, range);
}

twin_status twin_kernel_launch(twin_kernel *kernel, const twin_range *range,
                               const twin_launch_options *options)
{
    if (!kernel) {
        return TWIN_REQUIRE(kernel);
    }
    twin_run_record *record = &kernel->last;
    twin_run_release(record);
    record->run = (twin_run){.verdict = TWIN_VERDICT_SKIPPED, .reason = "the launch failed"};
    kernel->launched = true;
    twin_status status = range ? launch(kernel, range, options) : TWIN_REQUIRE(range);
    record->run.printed = twin_text_string(&record->printed);
    return status;
}
