/* Contexts. Each has its own back end, and a callback for error messages. */
#ifndef TWIN_API_ICD_CONTEXT_H
#define TWIN_API_ICD_CONTEXT_H

#include "api/icd/platform.h"

typedef void(CL_CALLBACK *twin_icd_notify)(const char *, const void *, size_t, void *);

struct _cl_context {
    twin_icd_object object;
    twin_backend *backend;
    cl_context_properties properties[5]; /* two pairs at most, and the 0 */
    size_t property_bytes;
    twin_icd_notify notify;
    void *user_data;
    twin_icd_destructors destructors;
    atomic_uint_least64_t allocated; /* bytes in memory objects */
    atomic_bool has_warned;
};

/* Passes twin_last_error() to the context's callback, and returns `code`. */
cl_int twin_icd_report(cl_context context, cl_int code);

#define twin_icd_fail(context, code, ...)                                                          \
    (twin_error_set(__VA_ARGS__), twin_icd_report(context, code), (code))

#endif
