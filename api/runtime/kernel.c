/* Kernels: the arguments that they hold, and the call that those make on each side. */
#include "api/runtime/runtime.h"

#include "core/range.h"
#include "core/suggest.h"
#include "diffcheck/case/trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static twin_status view_find(twin_kernel_view *out, twin_program *program, twin_side side,
                             const char *name)
{
    size_t index = 0;
    twin_status status = twin_program_parse(program, side);
    const twin_module *module = program->views[side].module;
    status = status == TWIN_OK ? twin_kernel_find(module, name, &index) : status;
    if (status == TWIN_OK) {
        *out = (twin_kernel_view){.signature = twin_module_signature(module, index),
                                  .facts = twin_module_facts(module, index)};
    }
    return status;
}

static twin_status kernel_new(twin_kernel **out, twin_program *program, const char *name)
{
    twin_side side = twin_program_main_side(program);
    twin_kernel_view view;
    twin_status status = view_find(&view, program, side, name);
    if (status != TWIN_OK) {
        return status;
    }
    twin_kernel *kernel =
        calloc(1, sizeof *kernel + view.signature->param_count * sizeof(twin_held_arg));
    if (!kernel) {
        return twin_fail_memory();
    }
    kernel->program = program;
    kernel->signature = view.signature;
    kernel->views[side] = view;
    program->references++;
    *out = kernel;
    return TWIN_OK;
}

/* A source may hide a kernel from a device that lacks what it needs. */
static bool suits_device(const twin_program *program, const char *name)
{
    const twin_program_view *view = &program->views[TWIN_SIDE_DEVICE];
    size_t index = 0;
    if (!twin_module_find(view->module, name, &index)) {
        twin_error_set("the source does not have this kernel as the device sees it");
        return false;
    }
    return twin_features_fit(twin_module_facts(view->module, index), &view->target) == TWIN_OK;
}

twin_status twin_kernel_create(twin_kernel **out, twin_program *program, const char *name)
{
    if (!out) {
        return TWIN_REQUIRE(out);
    }
    *out = NULL;
    if (!program || !name) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a kernel needs a program and a name");
    }
    if (!program->context->has_policy || twin_program_main_side(program) == TWIN_SIDE_HOST ||
        suits_device(program, name)) {
        return kernel_new(out, program, name);
    }
    twin_program *for_twin;
    twin_status status = twin_program_create_for_twin(&for_twin, program);
    status = status == TWIN_OK ? kernel_new(out, for_twin, name) : status;
    twin_program_destroy(for_twin);
    return status;
}

void twin_kernel_destroy(twin_kernel *kernel)
{
    if (!kernel) {
        return;
    }
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        twin_held_arg_release(&kernel->args[i]);
    }
    twin_run_release(&kernel->last);
    twin_text_release(&kernel->terms);
    twin_text_release(&kernel->refusal.cause.message);
    twin_program_destroy(kernel->program);
    free(kernel);
}

const char *twin_kernel_param_name(const twin_kernel *kernel, size_t index)
{
    return kernel && index < kernel->signature->param_count ? kernel->signature->params[index].name
                                                            : NULL;
}

static twin_status fail_at_param(twin_status status, const twin_signature *signature, size_t index)
{
    const twin_param *param = &signature->params[index];
    return twin_fail(status, "kernel %s, parameter `%s` (%s): %s", signature->name, param->name,
                     param->type_name, twin_last_error());
}

static twin_status argument_accept(const twin_kernel *kernel, size_t index,
                                   const twin_argument *value, twin_held_arg *out)
{
    twin_context *context = kernel->program->context;
    twin_arena arena = {0};
    twin_arg trial;
    twin_status status = twin_held_arg_create(out, context, value);
    if (status == TWIN_OK) {
        status = twin_held_arg_bind(out, &kernel->signature->params[index], context->index_bits,
                                    &arena, &trial);
    }
    twin_arena_release(&arena);
    return status == TWIN_OK ? status : fail_at_param(status, kernel->signature, index);
}

/* All or none. */
static twin_status arguments_set(twin_kernel *kernel, size_t first, const twin_argument *values,
                                 size_t count)
{
    twin_held_arg *fresh = calloc(count + 1, sizeof *fresh);
    if (!fresh) {
        return twin_fail_memory();
    }
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = argument_accept(kernel, first + i, &values[i], &fresh[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (status == TWIN_OK) {
            twin_held_arg_release(&kernel->args[first + i]);
            kernel->args[first + i] = fresh[i];
        } else {
            twin_held_arg_release(&fresh[i]);
        }
    }
    free(fresh);
    return status;
}

twin_status twin_kernel_set_at(twin_kernel *kernel, size_t index, twin_argument value)
{
    if (!kernel) {
        return TWIN_REQUIRE(kernel);
    }
    if (index >= kernel->signature->param_count) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "kernel %s has %zu parameters, so none has the index %zu",
                         kernel->signature->name, kernel->signature->param_count, index);
    }
    return arguments_set(kernel, index, &value, 1);
}

twin_status twin_kernel_set_all(twin_kernel *kernel, const twin_argument *values, size_t count)
{
    if (!kernel || (count && !values)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "twin_kernel_set_all needs a kernel and values");
    }
    if (count != kernel->signature->param_count) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "kernel %s has %zu parameters, and was given %zu arguments",
                         kernel->signature->name, kernel->signature->param_count, count);
    }
    return arguments_set(kernel, 0, values, count);
}

static twin_status fail_no_param(const twin_signature *signature, const char *name)
{
    twin_arena arena = {0};
    const char **names = TWIN_NEW_ARRAY(&arena, const char *, signature->param_count);
    for (size_t i = 0; names && i < signature->param_count; i++) {
        names[i] = signature->params[i].name;
    }
    const char *hint = names ? twin_suggest(&arena, name, names, signature->param_count) : NULL;
    twin_error_set("kernel %s has no parameter \"%s\"; %s", signature->name, name,
                   hint ? hint : "");
    twin_arena_release(&arena);
    return TWIN_ERR_ARGUMENT;
}

twin_status twin_kernel_find_param(const twin_kernel *kernel, const char *name, size_t *index)
{
    for (*index = 0; *index < kernel->signature->param_count; ++*index) {
        if (strcmp(kernel->signature->params[*index].name, name) == 0) {
            return TWIN_OK;
        }
    }
    return fail_no_param(kernel->signature, name);
}

twin_status twin_kernel_set(twin_kernel *kernel, const char *param, twin_argument value)
{
    if (!kernel || !param) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "twin_kernel_set needs a kernel and a parameter's name");
    }
    size_t index = 0;
    twin_status status = twin_kernel_find_param(kernel, param, &index);
    return status == TWIN_OK ? arguments_set(kernel, index, &value, 1) : status;
}

twin_status twin_kernel_set_twin(twin_kernel *kernel, twin_host_function function, void *user)
{
    if (kernel) {
        kernel->hand_written = (twin_hand_written){function, user};
    }
    return TWIN_REQUIRE(kernel);
}

static twin_status range_admit(const twin_kernel *kernel, const twin_kernel_view *view,
                               const twin_range *range)
{
    twin_range_rules rules = {.required_local = view->signature->required_local,
                              .non_uniform_groups = view->facts->non_uniform_groups};
    twin_status status = twin_range_check(range, &rules);
    if (status != TWIN_OK) {
        return twin_fail(status, "kernel %s: %s", view->signature->name, twin_last_error());
    }
    uint64_t reach = twin_range_items(range);
    for (uint32_t i = 0; i < range->dims; i++) {
        uint64_t end = range->offset[i] + range->global[i];
        reach = end > reach ? end : reach;
    }
    if (kernel->program->context->index_bits == 32 && reach > INT32_MAX) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "kernel %s: the range reaches %" PRIu64 ", more than a 32-bit twin_index "
                         "can count: define TWIN_INDEX_BITS as 64",
                         view->signature->name, reach);
    }
    return TWIN_OK;
}

static void buffer_enter(twin_bound_call *bound, twin_buffer *buffer, twin_arg *arg,
                         bool is_only_read)
{
    arg->memory = 0;
    while (arg->memory < bound->buffer_count && bound->buffers[arg->memory] != buffer) {
        arg->memory++;
    }
    bound->buffer_count += arg->memory == bound->buffer_count;
    bound->buffers[arg->memory] = buffer;
    bound->written[arg->memory] |= arg->access != TWIN_ACCESS_READ && !is_only_read;
}

static twin_status arguments_bind(const twin_kernel *kernel, const twin_signature *signature,
                                  twin_bound_call *out)
{
    size_t count = signature->param_count;
    if (count != kernel->signature->param_count) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "kernel %s has %zu parameters on the device, and %zu on the host",
                         signature->name, kernel->signature->param_count, count);
    }
    twin_arg *args = TWIN_NEW_ARRAY(&out->arena, twin_arg, count);
    out->buffers = TWIN_NEW_ARRAY(&out->arena, twin_buffer *, count);
    out->written = TWIN_NEW_ARRAY(&out->arena, bool, count);
    out->storages = TWIN_NEW_ARRAY(&out->arena, twin_storage *, count);
    out->handles = TWIN_NEW_ARRAY(&out->arena, twin_backend_buffer *, count);
    if (!args || !out->buffers || !out->written || !out->storages || !out->handles) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < count; i++) {
        twin_status status =
            twin_held_arg_bind(&kernel->args[i], &signature->params[i],
                               kernel->program->context->index_bits, &out->arena, &args[i]);
        if (status != TWIN_OK) {
            return fail_at_param(status, signature, i);
        }
        if (kernel->args[i].buffer) {
            bool is_only_read =
                !kernel->hand_written.function && twin_facts_only_read(&out->facts, i);
            buffer_enter(out, kernel->args[i].buffer, &args[i], is_only_read);
        }
    }
    out->call.args = args;
    out->call.arg_count = count;
    return TWIN_OK;
}

twin_status twin_kernel_bind(twin_kernel *kernel, twin_side side, const twin_range *range,
                             twin_bound_call *out)
{
    twin_kernel_view *view = &kernel->views[side];
    *out = (twin_bound_call){.call = {.kernel = kernel->signature->name, .range = *range}};
    twin_status status =
        view->signature ? TWIN_OK : view_find(view, kernel->program, side, out->call.kernel);
    status = status == TWIN_OK ? range_admit(kernel, view, range) : status;
    if (status != TWIN_OK) {
        return status;
    }
    twin_range_normalize(&out->call.range);
    out->facts = *view->facts;
    out->facts.unsupported = kernel->hand_written.function ? NULL : out->facts.unsupported;
    return arguments_bind(kernel, view->signature, out);
}
