/* Contexts. */
#include "api/icd/context.h"

#include "emu/simulated/simulated.h"

#include <stdio.h>
#include <string.h>

typedef void(CL_CALLBACK *context_destructor)(cl_context, void *);

cl_int twin_icd_report(cl_context context, cl_int code)
{
    if (twin_icd_current_settings()->verbose) {
        fprintf(stderr, "cltwin: error %d: %s\n", code, twin_last_error());
    }
    if (context->notify) {
        context->notify(twin_last_error(), NULL, 0, context->user_data);
    }
    return code;
}

static void destroy_context(void *object)
{
    cl_context context = object;
    for (twin_icd_destructor next; twin_icd_destructor_pop(&context->destructors, &next);) {
        ((context_destructor)next.function)(context, next.user_data);
    }
    if (context->backend) {
        context->backend->ops->close(context->backend);
    }
}

static cl_int take_properties(cl_context context, const cl_context_properties *properties)
{
    bool has_platform = false;
    bool has_sync = false;
    size_t count = 0;
    for (; properties[count]; count += 2) {
        cl_context_properties value = properties[count + 1];
        if (properties[count] == CL_CONTEXT_PLATFORM && !has_platform) {
            has_platform = true;
            if (value != (cl_context_properties)&twin_icd_platform) {
                return CL_INVALID_PLATFORM;
            }
        } else if (properties[count] == CL_CONTEXT_INTEROP_USER_SYNC && !has_sync &&
                   (value == CL_TRUE || value == CL_FALSE)) {
            has_sync = true;
        } else {
            return CL_INVALID_PROPERTY;
        }
    }
    context->property_bytes = (count + 1) * sizeof *properties;
    memcpy(context->properties, properties, context->property_bytes);
    return CL_SUCCESS;
}

/* `found` is the error code of the search for devices. */
static cl_context create(const cl_context_properties *properties, cl_int found,
                         twin_icd_notify notify, void *user_data, cl_int *code_out)
{
    cl_context context =
        twin_icd_object_create(TWIN_ICD_CONTEXT, sizeof *context, NULL, destroy_context);
    if (!context) {
        return twin_icd_created(NULL, CL_OUT_OF_HOST_MEMORY, code_out);
    }
    context->notify = notify;
    context->user_data = user_data;
    cl_int code = properties ? take_properties(context, properties) : CL_SUCCESS;
    if (code == CL_SUCCESS) {
        code = user_data && !notify ? CL_INVALID_VALUE : found;
    }
    if (code == CL_SUCCESS &&
        twin_simulation_open(&context->backend, &twin_icd_current_settings()->emu) != TWIN_OK) {
        code = twin_icd_report(context, CL_OUT_OF_RESOURCES);
    }
    return twin_icd_created(context, code, code_out);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, twin_icd_notify pfn_notify, void *user_data,
                           cl_int *errcode_ret)
{
    cl_int found = devices ? twin_icd_check_devices(num_devices, devices) : CL_INVALID_VALUE;
    return create(properties, found, pfn_notify, user_data, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type, twin_icd_notify pfn_notify,
                                   void *user_data, cl_int *errcode_ret)
{
    cl_uint count;
    cl_int found = clGetDeviceIDs(NULL, device_type, 0, NULL, &count);
    return create(properties, found, pfn_notify, user_data, errcode_ret);
}

cl_int clSetContextDestructorCallback(cl_context context, context_destructor pfn_notify,
                                      void *user_data)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return CL_INVALID_CONTEXT;
    }
    return twin_icd_destructor_push(&context->destructors, (void (*)(void))pfn_notify, user_data);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return CL_INVALID_CONTEXT;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_CONTEXT_REFERENCE_COUNT, TWIN_AS(cl_uint, context->object.references)},
        {CL_CONTEXT_NUM_DEVICES, TWIN_AS(cl_uint, 1)},
        {CL_CONTEXT_DEVICES, TWIN_AS(void *, &twin_icd_device)},
        {CL_CONTEXT_PROPERTIES, context->properties, context->property_bytes},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}
