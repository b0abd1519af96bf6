/* The back end over a real device: its table, its context and its buffers. */
#include "opencl/driver.h"

#include "core/region.h"

#include <stdlib.h>

static void device_close(twin_backend *backend)
{
    twin_cl_device *device = (twin_cl_device *)backend;
    if (device->queue) {
        device->cl->ReleaseCommandQueue(device->queue);
    }
    if (device->context) {
        device->cl->ReleaseContext(device->context);
    }
    free(device);
}

static twin_status buffer_create(twin_backend *backend, twin_backend_buffer **out, uint64_t size)
{
    twin_cl_device *device = (twin_cl_device *)backend;
    *out = NULL;
    twin_cl_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        return twin_fail_memory();
    }
    /* OpenCL has no empty buffers. */
    cl_int code;
    buffer->size = size;
    buffer->memory =
        device->cl->CreateBuffer(device->context, CL_MEM_READ_WRITE, size ? size : 1, NULL, &code);
    if (code != CL_SUCCESS) {
        free(buffer);
        return twin_cl_check("clCreateBuffer", code);
    }
    *out = (twin_backend_buffer *)buffer;
    return TWIN_OK;
}

static void buffer_destroy(twin_backend *backend, twin_backend_buffer *buffer)
{
    if (buffer) {
        ((twin_cl_device *)backend)->cl->ReleaseMemObject(((twin_cl_buffer *)buffer)->memory);
        free(buffer);
    }
}

static twin_status buffer_write(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                                uint64_t size, const void *bytes)
{
    twin_cl_device *device = (twin_cl_device *)backend;
    if (size == 0) {
        return TWIN_OK;
    }
    return twin_cl_check("clEnqueueWriteBuffer",
                         device->cl->EnqueueWriteBuffer(device->queue,
                                                        ((twin_cl_buffer *)buffer)->memory, CL_TRUE,
                                                        offset, size, bytes, 0, NULL, NULL));
}

static twin_status buffer_read(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                               uint64_t size, void *bytes)
{
    twin_cl_device *device = (twin_cl_device *)backend;
    if (size == 0) {
        return TWIN_OK;
    }
    return twin_cl_check("clEnqueueReadBuffer",
                         device->cl->EnqueueReadBuffer(device->queue,
                                                       ((twin_cl_buffer *)buffer)->memory, CL_TRUE,
                                                       offset, size, bytes, 0, NULL, NULL));
}

/* Slice by slice, since OpenCL wants a slice pitch to be a multiple of the row pitch. */
static twin_status buffer_copy(twin_backend *backend, twin_backend_buffer *to,
                               const twin_region *to_region, twin_backend_buffer *from,
                               const twin_region *from_region, const uint64_t extent[3])
{
    twin_cl_device *device = (twin_cl_device *)backend;
    cl_mem target = ((twin_cl_buffer *)to)->memory, source = ((twin_cl_buffer *)from)->memory;
    const size_t slice[3] = {extent[0], extent[1], 1};
    cl_int code = CL_SUCCESS;
    for (uint64_t z = 0; z < extent[2] && code == CL_SUCCESS; z++) {
        const size_t to_origin[3] = {twin_region_start(to_region) + z * to_region->slice_pitch};
        const size_t from_origin[3] = {twin_region_start(from_region) +
                                       z * from_region->slice_pitch};
        code = device->cl->EnqueueCopyBufferRect(device->queue, source, target, from_origin,
                                                 to_origin, slice, from_region->row_pitch, 0,
                                                 to_region->row_pitch, 0, 0, NULL, NULL);
    }
    return code != CL_SUCCESS ? twin_cl_check("clEnqueueCopyBufferRect", code)
                              : twin_cl_check("clFinish", device->cl->Finish(device->queue));
}

static twin_status finish(twin_backend *backend)
{
    const twin_cl_device *device = (twin_cl_device *)backend;
    return twin_cl_check("clFinish", device->cl->Finish(device->queue));
}

static const twin_backend_ops device_ops = {
    .close = device_close,
    .buffer_create = buffer_create,
    .buffer_destroy = buffer_destroy,
    .buffer_write = buffer_write,
    .buffer_read = buffer_read,
    .buffer_copy = buffer_copy,
    .program_build = twin_cl_program_build,
    .program_destroy = twin_cl_program_destroy,
    .kernel_limits = twin_cl_kernel_limits,
    .launch = twin_cl_launch,
    .enqueue = twin_cl_enqueue,
    .finish = finish,
};

static twin_status device_connect(twin_cl_device *device)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int code;
    device->context = device->cl->CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        return twin_cl_check("clCreateContext", code);
    }
    device->queue = device->cl->CreateCommandQueue(device->context, device->id,
                                                   CL_QUEUE_PROFILING_ENABLE, &code);
    return twin_cl_check("clCreateCommandQueue", code);
}

twin_status twin_device_open(twin_backend **out, uint32_t index)
{
    *out = NULL;
    twin_cl_device *device = calloc(1, sizeof *device);
    if (!device) {
        return twin_fail_memory();
    }
    device->backend.ops = &device_ops;
    twin_status status = twin_cl_device_find(device, index);
    if (status == TWIN_OK) {
        status = device_connect(device);
    }
    if (status != TWIN_OK) {
        device_close(&device->backend);
        return status;
    }
    *out = &device->backend;
    return TWIN_OK;
}

/* A GPU's driver need not say that a launch is running, and nor does Oclgrind, which claims every
 * type of device. */
void twin_device_watch_starts(twin_backend *backend, _Atomic double *started)
{
    twin_cl_device *device = (twin_cl_device *)backend;
    cl_device_type type = 0;
    device->cl->GetDeviceInfo(device->id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    device->started = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU) ? started : NULL;
}
