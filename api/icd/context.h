/* Contexts. Each has its own back end, and a callback for error messages. */
#ifndef TWIN_API_ICD_CONTEXT_H
#define TWIN_API_ICD_CONTEXT_H

#include "api/icd/platform.h"

typedef void(CL_CALLBACK *twin_icd_notify)(const char *, const void *, size_t, void *);

struct _cl_context {
    twin_icd_object object;
    cl_device_id device;   /* the first of `devices`, which runs all of its commands */
    cl_device_id *devices; /* of one platform, and each once */
    cl_uint device_count;
    twin_backend *backend;    /* the twin, which the guarded driver uses only for memory */
    struct twin_guard *guard; /* NULL in the twin's driver */
    cl_context_properties properties[5]; /* two pairs at most, and the 0 */
    size_t property_bytes;
    twin_icd_notify notify;
    void *user_data;
    twin_icd_destructors destructors;
    atomic_uint_least64_t allocated; /* bytes in memory objects */
    atomic_bool has_warned;
};

static inline const twin_profile *twin_icd_profile(cl_context context)
{
    return &context->device->profile;
}

bool twin_icd_context_has(cl_context context, cl_device_id device);

/* Checks the device list of a call that takes "no list" to mean all of the context's. */
cl_int twin_icd_check_devices(cl_context context, cl_uint count, const cl_device_id *devices);

/* Passes twin_last_error() to the context's callback, and returns `code`. */
cl_int twin_icd_report(cl_context context, cl_int code);

#define twin_icd_fail(context, code, ...)                                                          \
    (twin_error_set(__VA_ARGS__), twin_icd_report(context, code), (code))

#endif
