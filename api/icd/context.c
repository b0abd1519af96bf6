/* Contexts. */
#include "api/icd/guard/guard.h"

#include "emu/simulated/simulated.h"

#include <stdio.h>
#include <stdlib.h>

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
    twin_guard_destroy(context->guard);
    if (context->backend) {
        context->backend->ops->close(context->backend);
    }
    free((void *)context->devices);
}

bool twin_icd_context_has(cl_context context, cl_device_id device)
{
    bool has = false;
    for (cl_uint i = 0; i < context->device_count; i++) {
        has |= context->devices[i] == device;
    }
    return has;
}

cl_int twin_icd_check_devices(cl_context context, cl_uint count, const cl_device_id *devices)
{
    if ((count == 0) != (devices == NULL)) {
        return CL_INVALID_VALUE;
    }
    for (cl_uint i = 0; i < count; i++) {
        if (!twin_icd_context_has(context, devices[i])) {
            return CL_INVALID_DEVICE;
        }
    }
    return CL_SUCCESS;
}

/* `is_foreign` is set for a property that only a real driver can know. */
static cl_int check_properties(const cl_context_properties *properties, bool *is_foreign)
{
    bool has_platform = false;
    bool has_sync = false;
    for (const cl_context_properties *pair = properties; pair && pair[0]; pair += 2) {
        if (pair[0] == CL_CONTEXT_PLATFORM && !has_platform) {
            has_platform = true;
            if (!twin_icd_platform_of(pair)) {
                return CL_INVALID_PLATFORM;
            }
        } else if (pair[0] == CL_CONTEXT_INTEROP_USER_SYNC && !has_sync &&
                   (pair[1] == CL_TRUE || pair[1] == CL_FALSE)) {
            has_sync = true;
        } else if (twin_icd_is_guarded && pair[0] != CL_CONTEXT_PLATFORM &&
                   pair[0] != CL_CONTEXT_INTEROP_USER_SYNC) {
            *is_foreign = true;
        } else {
            return CL_INVALID_PROPERTY;
        }
    }
    return CL_SUCCESS;
}

static cl_int check_new_devices(cl_uint count, const cl_device_id *devices)
{
    if (!devices || count == 0) {
        return CL_INVALID_VALUE;
    }
    for (cl_uint i = 0; i < count; i++) {
        if (!twin_icd_is(devices[i], TWIN_ICD_DEVICE) ||
            devices[i]->platform != devices[0]->platform) {
            return CL_INVALID_DEVICE;
        }
    }
    return CL_SUCCESS;
}

static twin_status open_context(cl_context context, const cl_context_properties *properties,
                                cl_uint count, const cl_device_id *devices)
{
    size_t length = 0;
    while (properties && properties[length]) {
        length += 2;
    }
    if (properties) {
        context->property_bytes = (length + 1) * sizeof *properties;
        memcpy(context->properties, properties, context->property_bytes);
    }
    context->device = devices[0];
    context->devices = (cl_device_id *)calloc(count, sizeof(cl_device_id));
    if (!context->devices) {
        return twin_fail_memory();
    }
    for (cl_uint i = 0; i < count; i++) {
        if (!twin_icd_context_has(context, devices[i])) {
            context->devices[context->device_count++] = devices[i];
        }
    }
    twin_status status = twin_simulation_open(&context->backend, &twin_icd_current_settings()->emu);
    return status == TWIN_OK && twin_icd_is_guarded
               ? twin_guard_create(&context->guard, context, context->device, false)
               : status;
}

/* `found` is the error code of the search for the devices. */
static cl_context create(const cl_context_properties *properties, cl_int found, cl_uint count,
                         const cl_device_id *devices, twin_icd_notify notify, void *user_data,
                         cl_int *code_out)
{
    bool is_foreign = false;
    cl_int code = check_properties(properties, &is_foreign);
    if (code == CL_SUCCESS) {
        code = user_data && !notify ? CL_INVALID_VALUE : found;
    }
    if (code != CL_SUCCESS) {
        return twin_icd_created(NULL, code, code_out);
    }
    if (is_foreign) {
        return twin_guard_create_real_context(properties, count, devices, notify, user_data,
                                              code_out);
    }
    cl_context context =
        twin_icd_object_create(TWIN_ICD_CONTEXT, sizeof *context, NULL, destroy_context);
    if (!context) {
        return twin_icd_created(NULL, CL_OUT_OF_HOST_MEMORY, code_out);
    }
    context->notify = notify;
    context->user_data = user_data;
    if (open_context(context, properties, count, devices) != TWIN_OK) {
        code = twin_icd_report(context, CL_OUT_OF_RESOURCES);
    }
    return twin_icd_created(context, code, code_out);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, twin_icd_notify pfn_notify, void *user_data,
                           cl_int *errcode_ret)
{
    return create(properties, check_new_devices(num_devices, devices), num_devices, devices,
                  pfn_notify, user_data, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type, twin_icd_notify pfn_notify,
                                   void *user_data, cl_int *errcode_ret)
{
    enum {
        MOST_DEVICES = 64
    };
    cl_platform_id platform = twin_icd_platform_of(properties);
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    cl_int found =
        platform ? clGetDeviceIDs(platform->handle, device_type, MOST_DEVICES, devices, &count)
                 : CL_INVALID_PLATFORM;
    return create(properties, found, count < MOST_DEVICES ? count : MOST_DEVICES, devices,
                  pfn_notify, user_data, errcode_ret);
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
        {CL_CONTEXT_NUM_DEVICES, TWIN_AS(cl_uint, context->device_count)},
        {CL_CONTEXT_DEVICES, (const void *)context->devices,
         context->device_count * sizeof(cl_device_id)},
        {CL_CONTEXT_PROPERTIES, context->properties, context->property_bytes},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}
