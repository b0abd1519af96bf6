/* What all of the driver's objects share: handles, reference counts and errors.
 *
 * The driver's entry points have OpenCL's own names, so the Khronos headers check their
 * signatures. They are hidden, and reached through the dispatch table. */
#ifndef TWIN_API_ICD_OBJECT_H
#define TWIN_API_ICD_OBJECT_H

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include "core/query.h"
#include "core/status.h"

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdbool.h>

extern const cl_icd_dispatch twin_icd_dispatch;

typedef enum twin_icd_kind {
    TWIN_ICD_DEAD,
    TWIN_ICD_PLATFORM = 0x7C170001, /* unlikely to be found in another driver's object */
    TWIN_ICD_DEVICE,
    TWIN_ICD_CONTEXT,
    TWIN_ICD_QUEUE,
    TWIN_ICD_EVENT,
    TWIN_ICD_MEMORY,
    TWIN_ICD_SAMPLER,
    TWIN_ICD_PROGRAM,
    TWIN_ICD_KERNEL,
    TWIN_ICD_LAUNCH
} twin_icd_kind;

/* The first member of every object. */
typedef struct twin_icd_object {
    const cl_icd_dispatch *dispatch; /* where the loader looks for it */
    twin_icd_kind kind;
    atomic_uint references;
    cl_context context;            /* retained; NULL for a platform, device or context */
    void (*destroy)(void *object); /* releases what it holds; may be NULL */
} twin_icd_object;

/* Zeroed, with one reference. NULL if memory runs out. */
void *twin_icd_object_create(twin_icd_kind kind, size_t size, cl_context context,
                             void (*destroy)(void *object));

static inline bool twin_icd_is(const void *handle, twin_icd_kind kind)
{
    return handle && ((const twin_icd_object *)handle)->kind == kind;
}

/* Both accept NULL. Retaining returns the object. */
void *twin_icd_retain(void *handle);
void twin_icd_release(void *handle);

/* Ends a clCreateX: stores `code` if asked to, and returns the object, or releases it on failure.
 */
void *twin_icd_created(void *handle, cl_int code, cl_int *code_out);

/* Destructor callbacks, newest first. Any thread may add one. */
typedef struct twin_icd_destructor {
    struct twin_icd_destructor *next;
    void (*function)(void); /* the object's owner knows its type */
    void *user_data;
} twin_icd_destructor;
typedef _Atomic(twin_icd_destructor *) twin_icd_destructors;

cl_int twin_icd_destructor_push(twin_icd_destructors *list, void (*function)(void),
                                void *user_data);
bool twin_icd_destructor_pop(twin_icd_destructors *list, twin_icd_destructor *out);

/* Like twin_fail(), with an OpenCL error code. It does not call the context's callback. */
#define twin_icd_error(code, ...) (twin_error_set(__VA_ARGS__), (cl_int)(code))

#endif
