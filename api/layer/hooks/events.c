/* Counts the user events that are open, and answers queries about captured launches' events.
 *
 * Whatever waits for a launch must also wait for its snapshots, so the program gets
 * the event of the last of those commands. Its type and profiling times are the kernel's. */
#include "api/layer/hooks/layer.h"

#include <stdlib.h>

typedef struct event_record {
    twin_record record;
    cl_event real;
    cl_command_type type;
} event_record;

static void dispose(twin_record *record)
{
    twin_layer.below->clReleaseEvent(((event_record *)record)->real);
}

void twin_event_redirect(cl_event event, cl_event real, cl_command_type type)
{
    event_record made = {{event, TWIN_RECORD_EVENT, .dispose = dispose}, real, type};
    event_record *self = malloc(sizeof *self);
    if (self) {
        *self = made;
        twin_record_add(&self->record);
    } else {
        dispose(&made.record);
    }
}

cl_int twin_event_status(cl_event event)
{
    cl_int status = CL_COMPLETE;
    twin_layer.below->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                     &status, NULL);
    return status;
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t size,
                                         void *value, size_t *size_ret)
{
    const twin_info_query query = {name, size, value, size_ret};
    event_record *self = twin_record_hold(event, TWIN_RECORD_EVENT);
    cl_int code = self && name == CL_EVENT_COMMAND_TYPE
                      ? twin_info_reply(query, &self->type, sizeof self->type)
                      : twin_layer.below->clGetEventInfo(event, name, size, value, size_ret);
    if (self && code == CL_SUCCESS && name == CL_EVENT_REFERENCE_COUNT) {
        pthread_mutex_lock(&twin_layer.lock);
        cl_uint count = (cl_uint)self->record.references - 1;
        pthread_mutex_unlock(&twin_layer.lock);
        code = twin_info_reply(query, &count, sizeof count);
    }
    twin_record_drop(self);
    return code;
}

static cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info name, size_t size,
                                             void *value, size_t *size_ret)
{
    event_record *self = twin_record_hold(event, TWIN_RECORD_EVENT);
    cl_int code = twin_layer.below->clGetEventProfilingInfo(self ? self->real : event, name, size,
                                                            value, size_ret);
    twin_record_drop(self);
    return code;
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *code)
{
    cl_event event = twin_layer.below->clCreateUserEvent(context, code);
    twin_layer.open_user_events += event != NULL;
    return event;
}

static cl_int CL_API_CALL set_user_event(cl_event event, cl_int status)
{
    cl_int code = twin_layer.below->clSetUserEventStatus(event, status);
    twin_layer.open_user_events -= code == CL_SUCCESS;
    return code;
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int status,
                                       void(CL_CALLBACK *function)(cl_event, cl_int, void *),
                                       void *data)
{
    twin_layer.has_callbacks = true;
    /* The layer's flush may have ended the launch early, and not every driver then calls back. */
    event_record *self = twin_record_hold(event, TWIN_RECORD_EVENT);
    bool is_over = self && function && status == CL_COMPLETE && twin_event_status(event) == status;
    twin_record_drop(self);
    if (is_over) {
        function(event, status, data);
        return CL_SUCCESS;
    }
    return twin_layer.below->clSetEventCallback(event, status, function, data);
}

void twin_layer_hook_events(cl_icd_dispatch *table)
{
    table->clSetEventCallback = set_callback;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event;
}
