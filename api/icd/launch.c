/* The commands that run kernels. */
#include "api/icd/guard/guard.h"
#include "core/range.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef twin_icd_launch launch;

static void destroy_launch(void *object)
{
    launch *self = object;
    for (size_t i = 0; i < self->call.arg_count; i++) {
        twin_icd_release(self->memories[i]);
    }
    twin_icd_release(self->kernel);
}

/* Views of one buffer must name one memory, so that the twin knows that they alias. */
static size_t index_of(launch *self, twin_backend_buffer *storage)
{
    for (size_t i = 0; i < self->buffer_count; i++) {
        if (self->buffers[i] == storage) {
            return i;
        }
    }
    self->buffers[self->buffer_count] = storage;
    return self->buffer_count++;
}

static twin_arg capture_arg(launch *self, size_t index, const char *values)
{
    const twin_param *param = &self->kernel->signature->params[index];
    const twin_icd_arg *given = &self->kernel->args[index];
    twin_arg arg = {.kind = given->kind,
                    .value =
                        given->kind == TWIN_PARAM_VALUE ? values + given->value_at : given->shared,
                    .size = given->size,
                    .memory = TWIN_NO_MEMORY,
                    .access = param->access,
                    .sampler = given->sampler};
    cl_mem memory = given->memory;
    self->is_unguarded |= given->shared != NULL;
    if (memory) {
        self->memories[index] = twin_icd_retain(memory);
        arg.memory = index_of(self, memory->storage);
        arg.offset = memory->offset;
        arg.size = memory->size;
        arg.image = memory->image;
    }
    return arg;
}

static launch *capture(cl_kernel kernel, twin_range range)
{
    size_t count = kernel->signature->param_count;
    size_t size = sizeof(launch) + kernel->value_bytes +
                  count * (sizeof(twin_arg) + sizeof(cl_mem) + sizeof(twin_backend_buffer *));
    launch *self =
        twin_icd_object_create(TWIN_ICD_LAUNCH, size, kernel->object.context, destroy_launch);
    if (!self) {
        return NULL;
    }
    char *values = memcpy(self->block, kernel->values, kernel->value_bytes);
    twin_arg *args = (twin_arg *)(values + kernel->value_bytes);
    self->memories = (cl_mem *)(args + count);
    self->buffers = (twin_backend_buffer **)(self->memories + count);
    self->kernel = twin_icd_retain(kernel);
    self->is_unguarded = kernel->reaches_shared || twin_icd_program_is_foreign(kernel->program);
    for (size_t i = 0; i < count; i++) {
        args[i] = capture_arg(self, i, values);
    }
    self->call = (twin_call){kernel->signature->name, range, args, count};
    return self;
}

/* A warning is no error, so each context gets only the first. */
static void warn(cl_context context, const char *warning)
{
    if (warning && context->notify && !atomic_exchange(&context->has_warned, true)) {
        context->notify(warning, NULL, 0, context->user_data);
    }
}

static cl_int run_on_twin(const launch *self, twin_launch_output *output)
{
    cl_context context = self->object.context;
    twin_backend_program *built = self->kernel->program->built;
    twin_status status =
        context->backend->ops->launch(context->backend, built, &self->call, self->buffers, output);
    if (output->engine_note) {
        warn(context, twin_emu_program_warning(built));
    }
    return status == TWIN_OK ? CL_COMPLETE : twin_icd_report(context, CL_OUT_OF_RESOURCES);
}

static cl_int run(const void *data)
{
    const launch *self = *(launch *const *)data;
    twin_launch_output output = {0};
    cl_int code = self->is_unguarded            ? twin_unguarded_launch(self)
                  : self->object.context->guard ? twin_guard_launch(self, &output)
                                                : run_on_twin(self, &output);
    bool interpreted = output.engine == TWIN_ENGINE_INTERPRETED;
    if (code == CL_COMPLETE && twin_icd_current_settings()->verbose) {
        fprintf(stderr, "cltwin: ran %s over %" PRIu64 " work-items in %.3f ms%s\n",
                self->call.kernel, twin_range_items(&self->call.range), output.seconds * 1e3,
                interpreted ? ", interpreted" : "");
    }
    if (output.printed.length) {
        fwrite(output.printed.data, 1, output.printed.length, stdout);
        fflush(stdout);
    }
    twin_text_release(&output.printed);
    return code;
}

/* Each check that fails sets the last error. */

static cl_int check_args(cl_kernel kernel)
{
    const twin_profile *profile = kernel->program->limits;
    uint64_t parameter_bytes = 0;
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        const twin_param *param = &kernel->signature->params[i];
        const twin_icd_arg *arg = &kernel->args[i];
        if (!arg->is_set) {
            return twin_icd_error(CL_INVALID_KERNEL_ARGS, "`%s` has not been set", param->name);
        }
        if (param->space == TWIN_SPACE_CONSTANT && arg->memory &&
            arg->memory->size > profile->constant_bytes) {
            return twin_icd_error(CL_OUT_OF_RESOURCES,
                                  "`%s` has %zu bytes, but a constant buffer may have %" PRIu64,
                                  param->name, arg->memory->size, profile->constant_bytes);
        }
        parameter_bytes += arg->kind == TWIN_PARAM_VALUE ? arg->size : profile->address_bits / 8;
    }
    if (parameter_bytes > profile->parameter_bytes) {
        return twin_icd_error(CL_OUT_OF_RESOURCES,
                              "its arguments take %" PRIu64 " bytes of %" PRIu64, parameter_bytes,
                              profile->parameter_bytes);
    }
    uint64_t local_bytes = twin_icd_kernel_local_bytes(kernel);
    if (local_bytes > profile->local_bytes) {
        return twin_icd_error(CL_OUT_OF_RESOURCES,
                              "it needs %" PRIu64
                              " bytes of local memory, and the device has %" PRIu64,
                              local_bytes, profile->local_bytes);
    }
    return CL_SUCCESS;
}

/* Finds the errors for which OpenCL has another code than CL_INVALID_WORK_GROUP_SIZE. */
static cl_int check_dimension(const twin_profile *profile, const twin_range *range, uint32_t d,
                              bool has_local)
{
    uint64_t most = UINT64_MAX >> (64 - profile->address_bits);
    if (range->global[d] == 0 || range->global[d] > most) {
        return twin_icd_error(CL_INVALID_GLOBAL_WORK_SIZE,
                              "global size %u is not from 1 to %" PRIu64, d, most);
    }
    if (range->offset[d] > most - range->global[d]) {
        return twin_icd_error(CL_INVALID_GLOBAL_OFFSET, "offset %u takes the ids past a size_t", d);
    }
    if (has_local && range->local[d] == 0) {
        return twin_icd_error(CL_INVALID_WORK_GROUP_SIZE, "local size %u is 0", d);
    }
    if (range->local[d] > profile->max_group_dims[d] &&
        range->local[d] <= profile->max_group_size) {
        return twin_icd_error(CL_INVALID_WORK_ITEM_SIZE, "local size %u is more than %" PRIu64, d,
                              profile->max_group_dims[d]);
    }
    return CL_SUCCESS;
}

static cl_int check_range(cl_kernel kernel, const twin_range *range, bool has_local)
{
    for (uint32_t d = 0; d < range->dims; d++) {
        cl_int code = check_dimension(kernel->program->limits, range, d, has_local);
        if (code != CL_SUCCESS) {
            return code;
        }
    }
    const twin_range_rules rules = {kernel->program->limits, &kernel->limits,
                                    kernel->signature->required_local,
                                    kernel->facts->non_uniform_groups};
    return twin_range_check(range, &rules) == TWIN_OK ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

static cl_int enqueue_range(const twin_icd_command *command, cl_kernel kernel, twin_range range,
                            bool has_local)
{
    /* Since OpenCL 2.1, an empty range is a command that does nothing. */
    bool is_empty = false;
    for (uint32_t d = 0; d < range.dims; d++) {
        is_empty |=
            range.global[d] == 0 && twin_icd_profile(kernel->object.context)->opencl_version >= 210;
    }
    cl_int code = check_args(kernel);
    if (code == CL_SUCCESS && !is_empty) {
        code = check_range(kernel, &range, has_local);
    }
    if (code != CL_SUCCESS) {
        return twin_icd_fail(kernel->object.context, code, "kernel `%s`: %s",
                             kernel->signature->name, twin_last_error());
    }
    if (is_empty) {
        return twin_icd_enqueue(command, NULL);
    }
    twin_range_normalize(&range);
    launch *captured = capture(kernel, range);
    if (!captured) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    code = twin_icd_enqueue(
        command, &(twin_icd_work){run, (const void *)&captured, sizeof(launch *), {captured}});
    twin_icd_release(captured);
    return code;
}

static cl_int enqueue_kernel(twin_icd_command command, cl_kernel kernel, cl_uint dims,
                             const size_t *offset, const size_t *global, const size_t *local)
{
    cl_int code = twin_icd_command_check(&command);
    if (code != CL_SUCCESS) {
        return code;
    }
    if (!twin_icd_is(kernel, TWIN_ICD_KERNEL)) {
        return CL_INVALID_KERNEL;
    }
    if (kernel->object.context != command.queue->object.context) {
        return CL_INVALID_CONTEXT;
    }
    if (dims < 1 || dims > 3) {
        return CL_INVALID_WORK_DIMENSION;
    }
    twin_range range = {.dims = dims};
    for (cl_uint d = 0; d < dims; d++) {
        range.offset[d] = offset ? offset[d] : 0;
        range.global[d] = global ? global[d] : 0;
        range.local[d] = local ? local[d] : 0;
    }
    return enqueue_range(&command, kernel, range, local != NULL);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_NDRANGE_KERNEL, CL_FALSE);
    return enqueue_kernel(command, kernel, work_dim, global_work_offset, global_work_size,
                          local_work_size);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                     cl_event *event)
{
    const size_t one = 1;
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_TASK, CL_FALSE);
    return enqueue_kernel(command, kernel, 1, NULL, &one, &one);
}
