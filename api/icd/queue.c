/* The entry points for command queues, markers and barriers. */
#include "api/icd/guard/guard.h"

#include <string.h>

enum {
    HOST_FLAGS = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
    DEVICE_FLAGS = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT
};

static cl_int check_flags(cl_command_queue_properties flags)
{
    const cl_command_queue_properties needed_on_device =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (flags & ~(cl_command_queue_properties)(HOST_FLAGS | DEVICE_FLAGS)) {
        return CL_INVALID_VALUE;
    }
    if (!(flags & DEVICE_FLAGS)) {
        return CL_SUCCESS;
    }
    return (flags & needed_on_device) == needed_on_device ? CL_INVALID_QUEUE_PROPERTIES
                                                          : CL_INVALID_VALUE;
}

static cl_int take_properties(cl_command_queue queue, const cl_queue_properties *properties)
{
    bool has_size = false;
    size_t pairs = 0;
    for (const cl_queue_properties *pair = properties; pair[0]; pair += 2) {
        if (pair[0] == CL_QUEUE_SIZE) {
            has_size = true;
        } else if (pair[0] == CL_QUEUE_PROPERTIES && pairs++ == 0) {
            queue->flags = pair[1];
        } else {
            return CL_INVALID_VALUE;
        }
    }
    if (has_size) { /* only a queue on the device has one, and check_flags() refuses those */
        return queue->flags & CL_QUEUE_ON_DEVICE ? CL_SUCCESS : CL_INVALID_VALUE;
    }
    queue->property_bytes = (2 * pairs + 1) * sizeof *properties;
    memcpy(queue->properties, properties, queue->property_bytes);
    return CL_SUCCESS;
}

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties flags,
                               const cl_queue_properties *properties, cl_int *code_out)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, code_out);
    }
    if (!twin_icd_context_has(context, device)) {
        return twin_icd_created(NULL, CL_INVALID_DEVICE, code_out);
    }
    cl_command_queue queue = twin_icd_object_create(TWIN_ICD_QUEUE, sizeof *queue, context, NULL);
    if (!queue) {
        return twin_icd_created(NULL, CL_OUT_OF_HOST_MEMORY, code_out);
    }
    TAILQ_INIT(&queue->unfinished);
    queue->device = device;
    queue->flags = flags;
    cl_int code = properties ? take_properties(queue, properties) : CL_SUCCESS;
    return twin_icd_created(queue, code == CL_SUCCESS ? check_flags(queue->flags) : code, code_out);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    return create(context, device, properties, NULL, errcode_ret);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    return create(context, device, 0, properties, errcode_ret);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    /* Only a queue on the device has a size. */
    if (!twin_icd_is(command_queue, TWIN_ICD_QUEUE) || param_name == CL_QUEUE_SIZE) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_QUEUE_CONTEXT, TWIN_AS(void *, command_queue->object.context)},
        {CL_QUEUE_DEVICE, TWIN_AS(void *, command_queue->device)},
        {CL_QUEUE_REFERENCE_COUNT, TWIN_AS(cl_uint, command_queue->object.references)},
        {CL_QUEUE_PROPERTIES, TWIN_AS(cl_ulong, command_queue->flags)},
        {CL_QUEUE_PROPERTIES_ARRAY, command_queue->properties, command_queue->property_bytes},
        {CL_QUEUE_DEVICE_DEFAULT, TWIN_AS(void *, NULL)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

/* Commands never wait for a flush. */
cl_int clFlush(cl_command_queue command_queue)
{
    return twin_icd_is(command_queue, TWIN_ICD_QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

cl_int clFinish(cl_command_queue command_queue)
{
    if (!twin_icd_is(command_queue, TWIN_ICD_QUEUE)) {
        return CL_INVALID_COMMAND_QUEUE;
    }
    twin_guard *guard = command_queue->object.context->guard;
    cl_int code = twin_icd_queue_finish(command_queue);
    return code == CL_SUCCESS && guard ? twin_guard_finish(guard) : code;
}

static cl_int enqueue_fence(twin_icd_command command)
{
    cl_int code = twin_icd_command_check(&command);
    return code == CL_SUCCESS ? twin_icd_enqueue(&command, NULL) : code;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    return enqueue_fence(TWIN_ICD_COMMAND(CL_COMMAND_MARKER, CL_FALSE));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    return enqueue_fence(TWIN_ICD_COMMAND(CL_COMMAND_BARRIER, CL_FALSE));
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    return event ? clEnqueueMarkerWithWaitList(command_queue, 0, NULL, event) : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
    return clEnqueueBarrierWithWaitList(command_queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                              const cl_event *event_list)
{
    if (num_events == 0 || !event_list) {
        return CL_INVALID_VALUE;
    }
    cl_int code = clEnqueueBarrierWithWaitList(command_queue, num_events, event_list, NULL);
    return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}
