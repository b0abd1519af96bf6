/* Passing any OpenCL call on to the driver that owns its object, as an ICD loader does.
 *
 * Every object starts with a pointer to its driver's dispatch table (cl_khr_icd). Each function in
 * that takes at most 14 integers or pointers and returns one. On 64-bit targets each of those fills
 * one register or stack slot, so one type of function serves for all. */
#ifndef TWIN_API_ICD_ROUTE_H
#define TWIN_API_ICD_ROUTE_H

#include "api/icd/object.h"

#define TWIN_ICD_ENTRY(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

enum {
    TWIN_ICD_MOST_ARGUMENTS = 14
};

typedef uintptr_t twin_icd_word;
typedef twin_icd_word twin_icd_function(twin_icd_word, twin_icd_word, twin_icd_word, twin_icd_word,
                                        twin_icd_word, twin_icd_word, twin_icd_word, twin_icd_word,
                                        twin_icd_word, twin_icd_word, twin_icd_word, twin_icd_word,
                                        twin_icd_word, twin_icd_word);

static inline twin_icd_function *twin_icd_entry_of(const void *table, size_t entry)
{
    return ((twin_icd_function *const *)table)[entry];
}

static inline twin_icd_word twin_icd_call(twin_icd_function *function,
                                          const twin_icd_word a[TWIN_ICD_MOST_ARGUMENTS])
{
    return function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
                    a[13]);
}

/* The platform in a context's properties, or NULL. */
static inline cl_platform_id twin_icd_platform_in(const cl_context_properties *properties)
{
    while (properties && properties[0] && properties[0] != CL_CONTEXT_PLATFORM) {
        properties += 2;
    }
    return properties && properties[0] ? (cl_platform_id)properties[1] : NULL;
}

/* The object whose driver takes a call. NULL if the call has none. */
static inline const void *twin_icd_subject(size_t entry, const twin_icd_word *arguments)
{
    switch (entry) {
    case TWIN_ICD_ENTRY(clWaitForEvents):
        return (cl_uint)arguments[0] && arguments[1] ? *(const void *const *)arguments[1] : NULL;
    case TWIN_ICD_ENTRY(clGetPlatformIDs):
    case TWIN_ICD_ENTRY(clCreateContext):
    case TWIN_ICD_ENTRY(clCreateContextFromType):
    case TWIN_ICD_ENTRY(clUnloadCompiler):
    case TWIN_ICD_ENTRY(clGetExtensionFunctionAddress):
    case TWIN_ICD_ENTRY(clGetGLContextInfoKHR):
        return NULL;
    default:
        return (const void *)arguments[0];
    }
}

/* Defines a function of that type, which passes its entry's number and its arguments to `target`.
 * Past the last real argument it reads the caller's frame, and the callee ignores the values. */
#define TWIN_ICD_DEFINE_THUNK(thunk, target, name)                                                 \
    __attribute__((no_sanitize_address)) twin_icd_word thunk(                                      \
        twin_icd_word a, twin_icd_word b, twin_icd_word c, twin_icd_word d, twin_icd_word e,       \
        twin_icd_word f, twin_icd_word g, twin_icd_word h, twin_icd_word i, twin_icd_word j,       \
        twin_icd_word k, twin_icd_word l, twin_icd_word m, twin_icd_word n)                        \
    {                                                                                              \
        return target(TWIN_ICD_ENTRY(name),                                                        \
                      (twin_icd_word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n});                \
    }

#endif
