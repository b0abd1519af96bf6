/* A launch on a real device: binding the arguments, running, and copying back what has to be. */
#include "opencl/driver.h"

#include "core/os/machine.h"
#include "core/range.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The objects that were made for one argument. */
typedef struct binding {
    cl_mem view; /* its bytes as a buffer */
    bool owns_view, view_is_copy;
    cl_mem image;
    cl_sampler sampler;
} binding;

typedef struct launch {
    twin_cl_device *device;
    const twin_call *call;
    twin_backend_buffer *const *buffers;
    binding *bindings;
} launch;

static bool has_view(const twin_arg *arg)
{
    return (arg->kind == TWIN_PARAM_BUFFER && arg->memory != TWIN_NO_MEMORY) ||
           (arg->kind == TWIN_PARAM_IMAGE && arg->image.kind == TWIN_IMAGE_1D_BUFFER);
}

static bool same_bytes(const twin_arg *a, const twin_arg *b)
{
    return has_view(b) && a->memory == b->memory && a->offset == b->offset && a->size == b->size;
}

static bool overlaps_another(const twin_call *call, const twin_arg *arg)
{
    for (const twin_arg *other = call->args; other < call->args + call->arg_count; other++) {
        if (has_view(other) && other->memory == arg->memory && !same_bytes(arg, other) &&
            other->offset < arg->offset + arg->size && arg->offset < other->offset + other->size &&
            (arg->access != TWIN_ACCESS_READ || other->access != TWIN_ACCESS_READ)) {
            return true;
        }
    }
    return false;
}

static twin_status copy(const twin_cl_device *device, cl_mem to, uint64_t to_offset, cl_mem from,
                        uint64_t from_offset, uint64_t size)
{
    return twin_cl_check("clEnqueueCopyBuffer",
                         device->cl->EnqueueCopyBuffer(device->queue, from, to, from_offset,
                                                       to_offset, size, 0, NULL, NULL));
}

/* A sub-buffer has to start at the device's alignment. Other parts of a buffer go by a copy. */
static twin_status view_create(const launch *run, const twin_arg *arg, binding *bound)
{
    const twin_cl_device *device = run->device;
    const twin_cl_buffer *whole = (twin_cl_buffer *)run->buffers[arg->memory];
    uint32_t alignment = device->backend.profile.base_align_bytes;
    if (arg->size == whole->size || arg->size == 0) {
        bound->view = whole->memory;
        return TWIN_OK;
    }
    cl_int code;
    bound->owns_view = true;
    if (alignment == 0 || arg->offset % alignment == 0) {
        cl_buffer_region part = {arg->offset, arg->size};
        bound->view = device->cl->CreateSubBuffer(whole->memory, CL_MEM_READ_WRITE,
                                                  CL_BUFFER_CREATE_TYPE_REGION, &part, &code);
        return twin_cl_check("clCreateSubBuffer", code);
    }
    if (overlaps_another(run->call, arg)) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "it overlaps another argument, and its offset %" PRIu64
                         " is not a multiple of the device's alignment, %u",
                         arg->offset, alignment);
    }
    bound->view_is_copy = true;
    bound->view =
        device->cl->CreateBuffer(device->context, CL_MEM_READ_WRITE, arg->size, NULL, &code);
    return code != CL_SUCCESS ? twin_cl_check("clCreateBuffer", code)
                              : copy(device, bound->view, 0, whole->memory, arg->offset, arg->size);
}

/* Arguments with the same bytes get the same object, which is how OpenCL lets them alias. */
static twin_status view_bind(const launch *run, size_t index)
{
    const twin_arg *args = run->call->args;
    for (size_t i = 0; i < index; i++) {
        if (same_bytes(&args[index], &args[i])) {
            run->bindings[index].view = run->bindings[i].view;
            run->bindings[index].view_is_copy = run->bindings[i].view_is_copy;
            return TWIN_OK;
        }
    }
    return view_create(run, &args[index], &run->bindings[index]);
}

static twin_status sampler_create(const twin_cl_device *device, uint32_t bits, cl_sampler *out)
{
    /* Our addressing modes are in the order of CL_ADDRESS_NONE and the values that follow it. */
    cl_addressing_mode addressing =
        CL_ADDRESS_NONE + bits % TWIN_SAMPLER_NEAREST / TWIN_SAMPLER_CLAMP_TO_EDGE;
    cl_int code;
    *out = device->cl->CreateSampler(
        device->context, bits & TWIN_SAMPLER_NORMALIZED, addressing,
        bits & TWIN_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
    return twin_cl_check("clCreateSampler", code);
}

static twin_status argument_bind(const launch *run, cl_kernel kernel, size_t index)
{
    const twin_arg *arg = &run->call->args[index];
    binding *bound = &run->bindings[index];
    twin_status status = has_view(arg) ? view_bind(run, index) : TWIN_OK;
    if (status != TWIN_OK) {
        return status;
    }
    const void *value = NULL;
    size_t size = arg->size;
    switch (arg->kind) {
    case TWIN_PARAM_VALUE:
        value = arg->value;
        break;
    case TWIN_PARAM_LOCAL:
        break;
    case TWIN_PARAM_BUFFER:
        value = bound->view ? (const void *)&bound->view : NULL;
        size = sizeof(cl_mem);
        break;
    case TWIN_PARAM_IMAGE:
        status =
            bound->view
                ? twin_cl_image_create(run->device, arg, NULL, bound->view, &bound->image)
                : twin_cl_image_upload(run->device, arg, run->buffers[arg->memory], &bound->image);
        value = (const void *)&bound->image;
        size = sizeof(cl_mem);
        break;
    case TWIN_PARAM_SAMPLER:
        status = sampler_create(run->device, arg->sampler, &bound->sampler);
        value = (const void *)&bound->sampler;
        size = sizeof(cl_sampler);
        break;
    }
    if (status != TWIN_OK) {
        return status;
    }
    return twin_cl_check("clSetKernelArg",
                         run->device->cl->SetKernelArg(kernel, (cl_uint)index, size, value));
}

static twin_status argument_copy_back(const launch *run, size_t index)
{
    const twin_arg *arg = &run->call->args[index];
    const binding *bound = &run->bindings[index];
    if (arg->access == TWIN_ACCESS_READ) {
        return TWIN_OK;
    }
    if (bound->view_is_copy) {
        const twin_cl_buffer *whole = (twin_cl_buffer *)run->buffers[arg->memory];
        twin_status status =
            copy(run->device, whole->memory, arg->offset, bound->view, 0, arg->size);
        return status != TWIN_OK
                   ? status
                   : twin_cl_check("clFinish", run->device->cl->Finish(run->device->queue));
    }
    if (bound->image && !bound->view) {
        return twin_cl_image_download(run->device, arg, run->buffers[arg->memory], bound->image);
    }
    return TWIN_OK;
}

static void binding_release(const twin_cl *cl, const binding *bound)
{
    if (bound->image) {
        cl->ReleaseMemObject(bound->image);
    }
    if (bound->owns_view && bound->view) {
        cl->ReleaseMemObject(bound->view);
    }
    if (bound->sampler) {
        cl->ReleaseSampler(bound->sampler);
    }
}

/* 0 where the driver does not say. */
static double event_seconds(const twin_cl *cl, cl_event event)
{
    cl_ulong start, end;
    if (cl->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ||
        cl->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) ||
        end < start) {
        return 0;
    }
    return 1e-9 * (double)(end - start);
}

static void CL_CALLBACK note_start(cl_event event, cl_int state, void *started)
{
    (void)event, (void)state;
    *(_Atomic double *)started = twin_clock_now();
}

static void watch_start(const twin_cl_device *device, cl_event event)
{
    *device->started = (double)INFINITY;
    if (device->cl->SetEventCallback(event, CL_RUNNING, note_start, (void *)device->started) !=
        CL_SUCCESS) {
        *device->started = 0;
    }
}

static twin_status range_enqueue(const twin_cl_device *device, cl_kernel kernel,
                                 const twin_range *range, cl_event *event)
{
    return twin_cl_check("clEnqueueNDRangeKernel",
                         device->cl->EnqueueNDRangeKernel(
                             device->queue, kernel, range->dims, range->offset, range->global,
                             twin_range_has_local(range) ? range->local : NULL, 0, NULL, event));
}

static twin_status kernel_submit(const twin_cl_device *device, cl_kernel kernel,
                                 const twin_range *range, void *context)
{
    (void)context;
    twin_status status = range_enqueue(device, kernel, range, NULL);
    return status == TWIN_OK ? twin_cl_check("clFlush", device->cl->Flush(device->queue)) : status;
}

static twin_status kernel_run(const twin_cl_device *device, cl_kernel kernel,
                              const twin_range *range, void *context)
{
    twin_launch_output *output = context;
    const twin_cl *cl = device->cl;
    cl_event event;
    twin_status status = range_enqueue(device, kernel, range, &event);
    if (status != TWIN_OK) {
        return status;
    }
    if (device->started) {
        watch_start(device, event);
    }
    /* clFinish flushes printf's output, and only the event tells of a kernel that was aborted. */
    status = twin_cl_check("clFinish", cl->Finish(device->queue));
    if (status == TWIN_OK) {
        status = twin_cl_check("clWaitForEvents", cl->WaitForEvents(1, &event));
    }
    if (status == TWIN_OK && output) {
        output->seconds = event_seconds(cl, event);
        output->printed_elsewhere = true;
    }
    cl->ReleaseEvent(event);
    return status;
}

twin_status twin_cl_launch_with(twin_backend *backend, twin_backend_program *program,
                                const twin_call *call, twin_backend_buffer *const *buffers,
                                twin_cl_runner *runner, void *context)
{
    launch run = {(twin_cl_device *)backend, call, buffers,
                  calloc(call->arg_count + 1, sizeof(binding))};
    if (!run.bindings) {
        return twin_fail_memory();
    }
    cl_kernel kernel;
    twin_status status = twin_cl_kernel_get(run.device, program, call->kernel, &kernel);
    for (size_t i = 0; i < call->arg_count && status == TWIN_OK; i++) {
        status = argument_bind(&run, kernel, i);
        if (status != TWIN_OK) {
            twin_error_set("argument %zu of %s: %s", i, call->kernel, twin_last_error());
        }
    }
    if (status == TWIN_OK) {
        status = runner(run.device, kernel, &call->range, context);
    }
    for (size_t i = 0; i < call->arg_count && status == TWIN_OK; i++) {
        status = argument_copy_back(&run, i);
    }
    for (size_t i = call->arg_count; i > 0; i--) {
        binding_release(run.device->cl, &run.bindings[i - 1]);
    }
    free(run.bindings);
    return status;
}

twin_status twin_cl_launch(twin_backend *backend, twin_backend_program *program,
                           const twin_call *call, twin_backend_buffer *const *buffers,
                           twin_launch_output *output)
{
    return twin_cl_launch_with(backend, program, call, buffers, kernel_run, output);
}

twin_status twin_cl_enqueue(twin_backend *backend, twin_backend_program *program,
                            const twin_call *call, twin_backend_buffer *const *buffers)
{
    return twin_cl_launch_with(backend, program, call, buffers, kernel_submit, NULL);
}
