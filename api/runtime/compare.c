/* A launch on both sides: hands the checker a launch record, and keeps one side's results. */
#include "api/runtime/runtime.h"

#include <string.h>

twin_status twin_kernel_request(twin_kernel *kernel, twin_side side, twin_bound_call *bound,
                                twin_storage *const *storages, twin_launch *launch,
                                twin_check_request *out)
{
    twin_memory *memories = TWIN_NEW_ARRAY(&bound->arena, twin_memory, bound->buffer_count);
    if (!memories) {
        return twin_fail_memory();
    }
    for (size_t i = bound->call.arg_count; i > 0; i--) {
        size_t index = bound->call.args[i - 1].memory;
        if (kernel->args[i - 1].buffer) {
            memories[index] = (twin_memory){kernel->signature->params[i - 1].name,
                                            storages[index]->bytes, storages[index]->size, NULL};
        }
    }
    const twin_program_view *view = &kernel->program->views[side];
    *launch = (twin_launch){kernel->program->source, bound->call, memories, bound->buffer_count};
    *out = (twin_check_request){.launch = launch,
                                .target = &view->target,
                                .module = view->module,
                                .macros_unknown = view->macros_unknown,
                                .hand_written = kernel->hand_written.function != NULL,
                                .signature = kernel->views[side].signature,
                                .facts = &bound->facts};
    return TWIN_OK;
}

twin_runner *twin_kernel_runner(const twin_kernel *kernel)
{
    const twin_context *context = kernel->program->context;
    return kernel->hand_written.function ? context->hand_written_runner : context->runner;
}

static twin_status fail_without_results(const twin_result *result, const twin_outcome *twin)
{
    if (twin->status != TWIN_OK) {
        return twin_fail(twin->status, "kernel %s on the twin: %s", result->kernel,
                         twin_text_string(&twin->error));
    }
    for (size_t i = 0; i < result->finding_count; i++) {
        if (result->findings[i].verdict != TWIN_VERDICT_MATCH) {
            return twin_fail(TWIN_ERR_ARGUMENT, "kernel %s: %s", result->kernel,
                             result->findings[i].message);
        }
    }
    return twin_fail(TWIN_ERR_UNSUPPORTED, "kernel %s: %s", result->kernel,
                     result->reason ? result->reason : "it did not run");
}

static twin_status keep(twin_kernel *kernel, const twin_bound_call *bound,
                        twin_check_outputs *outputs)
{
    twin_run_record *record = &kernel->last;
    bool keeps_twin = outputs->decision.kept == TWIN_KEEP_TWIN;
    const twin_outcome *kept = keeps_twin ? &outputs->twin : &outputs->device;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        twin_buffer *buffer = bound->buffers[i];
        status = kept->changed[i] ? twin_buffer_thaw(buffer, false) : TWIN_OK;
        if (status == TWIN_OK && kept->changed[i]) {
            memcpy(buffer->storage->bytes, kept->changed[i], buffer->size);
        }
        /* A device that was not acquitted may have written anywhere. */
        if (kept->changed[i] || outputs->decision.reason) {
            twin_buffer_changed(buffer, TWIN_SIDE_HOST);
        }
    }
    bool is_device = !keeps_twin && twin_context_has_other_device(kernel->program->context);
    record->run.kept = is_device ? TWIN_MODE_DEVICE : TWIN_MODE_HOST;
    twin_text_release(&record->printed);
    record->printed = outputs->twin.printed;
    outputs->twin.printed = (twin_text){0};
    return status;
}

static twin_status check(twin_kernel *kernel, twin_side side, twin_bound_call *bound,
                         const twin_check_options *checks, twin_check_outputs *outputs)
{
    twin_launch launch;
    twin_check_request request;
    twin_status status = twin_bound_call_bring(bound, TWIN_SIDE_HOST);
    if (status == TWIN_OK) {
        status = twin_kernel_request(kernel, side, bound, twin_bound_call_storages(bound), &launch,
                                     &request);
    }
    if (status == TWIN_OK) {
        request.options = *checks;
        status = twin_check(twin_kernel_runner(kernel), &request, &kernel->last.result, outputs);
    }
    kernel->last.run.engine = outputs->twin.engine;
    kernel->last.run.engine_note = outputs->twin.engine_note;
    return status == TWIN_OK ? twin_run_publish(&kernel->last) : status;
}

twin_status twin_kernel_compare(twin_kernel *kernel, const twin_range *range,
                                const twin_launch_options *options)
{
    const twin_context *context = kernel->program->context;
    twin_side side = twin_context_has_other_device(context) ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST;
    twin_bound_call bound;
    twin_check_outputs outputs = {0};
    twin_check_options checks = {0};
    twin_status status = twin_kernel_bind(kernel, side, range, &bound);
    status = status == TWIN_OK ? twin_launch_options_checks(options, context, &checks) : status;
    if (status == TWIN_OK) {
        status = check(kernel, side, &bound, &checks, &outputs);
    }
    if (status == TWIN_OK) {
        status = outputs.decision.kept ? keep(kernel, &bound, &outputs)
                                       : fail_without_results(&kernel->last.result, &outputs.twin);
    }
    twin_check_outputs_release(&outputs);
    twin_arena_release(&bound.arena);
    return status;
}
