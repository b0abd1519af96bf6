/* The commands that read, write, copy and fill buffers. */
#include "api/icd/memory.h"

/* One side of a rectangular transfer, as the program gave it. */
typedef struct side {
    cl_mem buffer;    /* NULL for the host's side */
    const void *host; /* NULL for a buffer's */
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} side;

static bool locate(side given, const size_t *extent, twin_icd_box *out)
{
    if (!given.origin || !extent || (!given.buffer && !given.host)) {
        return false;
    }
    *out = (twin_icd_box){
        given.buffer,
        given.buffer ? given.buffer->bytes : (char *)given.host,
        {{given.origin[0], given.origin[1], given.origin[2]}, given.row_pitch, given.slice_pitch},
        {extent[0], extent[1], extent[2]},
    };
    uint64_t size = given.buffer ? given.buffer->size : UINT64_MAX;
    return twin_region_resolve(&out->region, out->extent, size) == TWIN_OK;
}

static bool starts_within(side given)
{
    return given.buffer ? given.origin[0] <= given.buffer->size : given.host != NULL;
}

/* OpenCL 1.2 refuses any empty transfer; 3.0 refuses only an empty rectangle. */
static bool may_be_empty(cl_context context, cl_command_type type)
{
    return twin_icd_profile(context)->opencl_version >= 300 &&
           (type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_WRITE_BUFFER ||
            type == CL_COMMAND_COPY_BUFFER);
}

/* `host_use` says whether `to` or `from` is the host's side, or neither. */
static cl_int transfer(twin_icd_command command, twin_icd_host_use host_use, side to, side from,
                       const size_t *region)
{
    cl_int code = host_use == TWIN_ICD_HOST_WRITES
                      ? CL_SUCCESS
                      : twin_icd_buffer_check(&command, from.buffer, host_use);
    if (code == CL_SUCCESS && host_use != TWIN_ICD_HOST_READS) {
        code = twin_icd_buffer_check(&command, to.buffer, host_use);
    }
    if (code != CL_SUCCESS) {
        return code;
    }
    if (may_be_empty(command.queue->object.context, command.type) && region[0] == 0 &&
        starts_within(to) && starts_within(from)) {
        return twin_icd_enqueue(&command, NULL);
    }
    twin_icd_box target;
    twin_icd_box source;
    if (!locate(to, region, &target) || !locate(from, region, &source)) {
        return CL_INVALID_VALUE;
    }
    if (to.buffer == from.buffer && target.region.row_pitch != source.region.row_pitch &&
        target.region.slice_pitch != source.region.slice_pitch) {
        return CL_INVALID_VALUE;
    }
    return twin_icd_enqueue_copy(&command, target, source);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_READ_BUFFER, blocking_read);
    side to = {.host = ptr, .origin = (size_t[3]){0}};
    side from = {.buffer = buffer, .origin = (size_t[3]){offset}};
    return transfer(command, TWIN_ICD_HOST_READS, to, from, (size_t[3]){size, 1, 1});
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_WRITE_BUFFER, blocking_write);
    side to = {.buffer = buffer, .origin = (size_t[3]){offset}};
    side from = {.host = ptr, .origin = (size_t[3]){0}};
    return transfer(command, TWIN_ICD_HOST_WRITES, to, from, (size_t[3]){size, 1, 1});
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_COPY_BUFFER, CL_FALSE);
    side to = {.buffer = dst_buffer, .origin = (size_t[3]){dst_offset}};
    side from = {.buffer = src_buffer, .origin = (size_t[3]){src_offset}};
    return transfer(command, TWIN_ICD_HOST_NONE, to, from, (size_t[3]){size, 1, 1});
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_READ_BUFFER_RECT, blocking_read);
    side to = {NULL, ptr, host_origin, host_row_pitch, host_slice_pitch};
    side from = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    return transfer(command, TWIN_ICD_HOST_READS, to, from, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                cl_bool blocking_write, const size_t *buffer_origin,
                                const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
                                cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_WRITE_BUFFER_RECT, blocking_write);
    side to = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    side from = {NULL, ptr, host_origin, host_row_pitch, host_slice_pitch};
    return transfer(command, TWIN_ICD_HOST_WRITES, to, from, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin,
                               const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE);
    side to = {dst_buffer, NULL, dst_origin, dst_row_pitch, dst_slice_pitch};
    side from = {src_buffer, NULL, src_origin, src_row_pitch, src_slice_pitch};
    return transfer(command, TWIN_ICD_HOST_NONE, to, from, region);
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_FILL_BUFFER, CL_FALSE);
    cl_int code = twin_icd_buffer_check(&command, buffer, TWIN_ICD_HOST_NONE);
    if (code != CL_SUCCESS) {
        return code;
    }
    if (!pattern || pattern_size == 0 || pattern_size > TWIN_ICD_MAX_PATTERN_BYTES ||
        (pattern_size & (pattern_size - 1)) || offset % pattern_size || size % pattern_size ||
        offset > buffer->size || size > buffer->size - offset) {
        return CL_INVALID_VALUE;
    }
    if (size == 0) { /* the specification allows it */
        return twin_icd_enqueue(&command, NULL);
    }
    twin_icd_box to = {buffer, buffer->bytes, {{offset}, size, size}, {size, 1, 1}};
    return twin_icd_enqueue_fill(&command, to, pattern, pattern_size);
}
