/* The entry points for events and for the clock that profiles them. */
#include "api/icd/schedule.h"

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
    }
    cl_event event = twin_icd_event_create(context, 0);
    if (!event) {
        return twin_icd_created(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
    }
    event->type = CL_COMMAND_USER;
    event->status = CL_SUBMITTED;
    return twin_icd_created(event, CL_SUCCESS, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status)
{
    if (!twin_icd_is(event, TWIN_ICD_EVENT) || event->type != CL_COMMAND_USER) {
        return CL_INVALID_EVENT;
    }
    if (execution_status > CL_COMPLETE) {
        return CL_INVALID_VALUE;
    }
    twin_icd_retain(event); /* a callback or a waiting thread may release it meanwhile */
    bool ended = twin_icd_event_complete(event, execution_status);
    twin_icd_release(event);
    return ended ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    if (num_events == 0 || !event_list) {
        return CL_INVALID_VALUE;
    }
    for (cl_uint i = 0; i < num_events; i++) {
        if (!twin_icd_is(event_list[i], TWIN_ICD_EVENT)) {
            return CL_INVALID_EVENT;
        }
        if (event_list[i]->object.context != event_list[0]->object.context) {
            return CL_INVALID_CONTEXT;
        }
    }
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < num_events; i++) {
        if (twin_icd_event_wait(event_list[i]) < 0) {
            code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
    }
    return code;
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          twin_icd_event_callback pfn_notify, void *user_data)
{
    if (!twin_icd_is(event, TWIN_ICD_EVENT)) {
        return CL_INVALID_EVENT;
    }
    if (!pfn_notify || command_exec_callback_type < CL_COMPLETE ||
        command_exec_callback_type > CL_SUBMITTED) {
        return CL_INVALID_VALUE;
    }
    return twin_icd_event_add_callback(event, command_exec_callback_type, pfn_notify, user_data);
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(event, TWIN_ICD_EVENT)) {
        return CL_INVALID_EVENT;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_EVENT_COMMAND_QUEUE, TWIN_AS(void *, event->queue)},
        {CL_EVENT_CONTEXT, TWIN_AS(void *, event->object.context)},
        {CL_EVENT_COMMAND_TYPE, TWIN_AS(cl_uint, event->type)},
        {CL_EVENT_COMMAND_EXECUTION_STATUS, TWIN_AS(cl_int, event->status)},
        {CL_EVENT_REFERENCE_COUNT, TWIN_AS(cl_uint, event->object.references)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    if (!twin_icd_is(event, TWIN_ICD_EVENT)) {
        return CL_INVALID_EVENT;
    }
    if (!event->queue || !(event->queue->flags & CL_QUEUE_PROFILING_ENABLE) ||
        event->status != CL_COMPLETE) {
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_PROFILING_COMMAND_QUEUED, TWIN_AS(cl_ulong, event->times[CL_QUEUED])},
        {CL_PROFILING_COMMAND_SUBMIT, TWIN_AS(cl_ulong, event->times[CL_SUBMITTED])},
        {CL_PROFILING_COMMAND_START, TWIN_AS(cl_ulong, event->times[CL_RUNNING])},
        {CL_PROFILING_COMMAND_END, TWIN_AS(cl_ulong, event->times[CL_COMPLETE])},
        {CL_PROFILING_COMMAND_COMPLETE, TWIN_AS(cl_ulong, event->times[CL_COMPLETE])},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    return clGetDeviceAndHostTimer(device, host_timestamp, host_timestamp);
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
                               cl_ulong *host_timestamp)
{
    if (!twin_icd_is(device, TWIN_ICD_DEVICE)) {
        return CL_INVALID_DEVICE;
    }
    if (!device_timestamp || !host_timestamp) {
        return CL_INVALID_VALUE;
    }
    cl_ulong now = twin_icd_now();
    *device_timestamp = now;
    *host_timestamp = now;
    return CL_SUCCESS;
}
