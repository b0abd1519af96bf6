/* How each side sees a program, and builds it. */
#include "api/runtime/runtime.h"

#include "core/os/machine.h"
#include "diffcheck/case/trial.h"

#include <string.h>

twin_side twin_program_main_side(const twin_program *program)
{
    return program->views[TWIN_SIDE_DEVICE].module ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST;
}

static void limit_raise(uint64_t *limit, uint64_t least)
{
    *limit = *limit > least ? *limit : least;
}

/* The twin that stands in for a device has to compute what that would have, from the same macros
 * and layouts. Its limits are the wider of the two. */
static twin_status own_twin_open(twin_program *program, twin_program_view *view)
{
    twin_emu_options options = program->context->twin_options;
    const twin_profile *own = &program->context->twin_options.profile;
    twin_profile *wide = &options.profile;
    *wide = program->views[TWIN_SIDE_DEVICE].target;
    limit_raise(&wide->max_group_size, own->max_group_size);
    limit_raise(&wide->local_bytes, own->local_bytes);
    limit_raise(&wide->constant_bytes, own->constant_bytes);
    limit_raise(&wide->max_alloc_bytes, own->max_alloc_bytes);
    limit_raise(&wide->max_image_layers, own->max_image_layers);
    limit_raise(&wide->max_image_buffer, own->max_image_buffer);
    for (size_t i = 0; i < 3; i++) {
        limit_raise(&wide->max_group_dims[i], own->max_group_dims[i]);
        limit_raise(&wide->max_image2d[i % 2], own->max_image2d[i % 2]);
        limit_raise(&wide->max_image3d[i], own->max_image3d[i]);
    }
    if (wide->base_align_bytes > own->base_align_bytes) {
        wide->base_align_bytes = own->base_align_bytes;
    }
    return twin_emu_open(&view->own_twin, &options);
}

static twin_status parse_for_host(twin_program *program)
{
    twin_program_view *view = &program->views[TWIN_SIDE_HOST];
    bool follows_device = program->context->has_policy && program->views[TWIN_SIDE_DEVICE].module;
    twin_status status = follows_device ? own_twin_open(program, view) : TWIN_OK;
    if (status != TWIN_OK) {
        return status;
    }
    twin_backend *twin =
        view->own_twin ? view->own_twin : program->context->backends[TWIN_SIDE_HOST];
    view->target = twin->profile;
    status = twin->ops->program_build(twin, &view->built, &program->source, &program->log);
    view->module = status == TWIN_OK ? twin_emu_program_module(view->built) : NULL;
    return status;
}

static twin_status parse_for_device(twin_program *program)
{
    twin_program_view *view = &program->views[TWIN_SIDE_DEVICE];
    view->target = program->context->backends[TWIN_SIDE_DEVICE]->profile;
    twin_result notes = {0};
    twin_runner *runner;
    twin_status status = twin_context_create_runner(program->context, &runner);
    if (status == TWIN_OK) {
        twin_context_limit_calls(program->context, TWIN_CALL_BUILD);
        status = twin_module_create_as_device(&view->module, runner, &program->source,
                                              &view->target, 0, &notes);
        twin_context_limit_calls(program->context, TWIN_CALL_BRIEF);
    }
    for (size_t i = 0; i < notes.finding_count; i++) {
        twin_text_format(&program->log, "note: %s\n", notes.findings[i].message);
    }
    view->macros_unknown = notes.finding_count > 0;
    twin_result_release(&notes);
    twin_runner_destroy(runner);
    return status;
}

twin_status twin_program_parse(twin_program *program, twin_side side)
{
    if (program->views[side].module) {
        return TWIN_OK;
    }
    return side == TWIN_SIDE_HOST ? parse_for_host(program) : parse_for_device(program);
}

/* The twin's side is made ready now, since the headers may be gone by the time that it is needed.
 */
static twin_status parse_under_policy(twin_program *program)
{
    twin_context *context = program->context;
    const twin_cause *absence = &context->device.absence;
    twin_status status = twin_context_finish(context);
    if (!twin_context_ready_device(context)) {
        twin_cause_set(&program->refusal.cause, absence->reason,
                       twin_text_string(&absence->message));
    } else if (parse_for_device(program) != TWIN_OK) {
        twin_error_set("the source needs what the device lacks: %s", twin_last_error());
        twin_cause_set(&program->refusal.cause, TWIN_REASON_UNSUPPORTED, twin_last_error());
    } else if (status == TWIN_OK) {
        status = twin_trust_program_key(&program->source, &program->views[TWIN_SIDE_DEVICE].target,
                                        &program->key);
    }
    return status == TWIN_OK ? parse_for_host(program) : status;
}

twin_status twin_program_prepare(twin_program *program)
{
    const twin_context *context = program->context;
    if (context->mode == TWIN_MODE_DEFAULT) {
        return parse_under_policy(program);
    }
    twin_side side = context->backends[TWIN_SIDE_DEVICE] ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST;
    return context->mode == TWIN_MODE_DEVICE ? twin_program_build(program, side)
                                             : twin_program_parse(program, side);
}

twin_status twin_program_build(twin_program *program, twin_side side)
{
    twin_program_view *view = &program->views[side];
    twin_status status = twin_program_parse(program, side);
    if (status != TWIN_OK || view->built) {
        return status;
    }
    twin_backend *backend = program->context->backends[side];
    size_t logged = program->log.length;
    double start = twin_clock_now();
    status = backend->ops->program_build(backend, &view->built, &program->source, &program->log);
    program->build_seconds = twin_clock_now() - start;
    if (status != TWIN_OK) {
        const char *log = twin_text_string(&program->log) + logged;
        size_t length = strlen(log);
        length -= length && log[length - 1] == '\n';
        return twin_fail(status, "%s: %s%s%.*s", backend->profile.name, twin_last_error(),
                         length ? "\n" : "", (int)length, log);
    }
    return TWIN_OK;
}
