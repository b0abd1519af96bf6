/* Handles, reference counts and destructor callbacks. */
#include "api/icd/guard/guard.h"

#include <stdlib.h>

/* The guard that lists an object, so as to know it among the arguments of a foreign kernel. */
static twin_guard *lister_of(twin_icd_kind kind, cl_context context)
{
    return kind == TWIN_ICD_MEMORY || kind == TWIN_ICD_SAMPLER ? context->guard : NULL;
}

void *twin_icd_object_create(twin_icd_kind kind, size_t size, cl_context context,
                             void (*destroy)(void *object))
{
    twin_icd_object *object = calloc(1, size);
    twin_guard *guard = lister_of(kind, context);
    if (object && guard && !twin_guard_add_handle(guard, object)) {
        free(object);
        return NULL;
    }
    if (object) {
        *object = (twin_icd_object){&twin_icd_dispatch, kind, 1, twin_icd_retain(context), destroy};
    }
    return object;
}

void *twin_icd_retain(void *handle)
{
    twin_icd_object *object = handle;
    if (object) {
        atomic_fetch_add(&object->references, 1);
    }
    return object;
}

void twin_icd_release(void *handle)
{
    twin_icd_object *object = handle;
    while (object && atomic_fetch_sub(&object->references, 1) == 1) {
        twin_icd_object *context = (twin_icd_object *)object->context;
        twin_guard *guard = lister_of(object->kind, object->context);
        if (guard) {
            twin_guard_remove_handle(guard, object);
        }
        object->kind = TWIN_ICD_DEAD;
        if (object->destroy) {
            object->destroy(object);
        }
        free(object);
        object = context;
    }
}

static cl_int count_reference(void *handle, twin_icd_kind kind, cl_int invalid, bool retains)
{
    if (!twin_icd_is(handle, kind)) {
        return invalid;
    }
    if (retains) {
        twin_icd_retain(handle);
    } else {
        twin_icd_release(handle);
    }
    return CL_SUCCESS;
}

#define DEFINE_RETAIN_AND_RELEASE(Name, type, handle, kind, invalid)                               \
    cl_int clRetain##Name(type handle)                                                             \
    {                                                                                              \
        return count_reference(handle, kind, invalid, true);                                       \
    }                                                                                              \
    cl_int clRelease##Name(type handle)                                                            \
    {                                                                                              \
        return count_reference(handle, kind, invalid, false);                                      \
    }

DEFINE_RETAIN_AND_RELEASE(Context, cl_context, context, TWIN_ICD_CONTEXT, CL_INVALID_CONTEXT)
DEFINE_RETAIN_AND_RELEASE(CommandQueue, cl_command_queue, command_queue, TWIN_ICD_QUEUE,
                          CL_INVALID_COMMAND_QUEUE)
DEFINE_RETAIN_AND_RELEASE(Event, cl_event, event, TWIN_ICD_EVENT, CL_INVALID_EVENT)
DEFINE_RETAIN_AND_RELEASE(MemObject, cl_mem, memobj, TWIN_ICD_MEMORY, CL_INVALID_MEM_OBJECT)
DEFINE_RETAIN_AND_RELEASE(Sampler, cl_sampler, sampler, TWIN_ICD_SAMPLER, CL_INVALID_SAMPLER)
DEFINE_RETAIN_AND_RELEASE(Program, cl_program, program, TWIN_ICD_PROGRAM, CL_INVALID_PROGRAM)
DEFINE_RETAIN_AND_RELEASE(Kernel, cl_kernel, kernel, TWIN_ICD_KERNEL, CL_INVALID_KERNEL)

void *twin_icd_created(void *handle, cl_int code, cl_int *code_out)
{
    if (code_out) {
        *code_out = code;
    }
    if (code != CL_SUCCESS) {
        twin_icd_release(handle);
        return NULL;
    }
    return handle;
}

cl_int twin_icd_destructor_push(twin_icd_destructors *list, void (*function)(void), void *user_data)
{
    if (!function) {
        return CL_INVALID_VALUE;
    }
    twin_icd_destructor *added = malloc(sizeof *added);
    if (!added) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    /* The list is only read once no thread holds its object, so the link may follow the swap. */
    *added = (twin_icd_destructor){NULL, function, user_data};
    added->next = atomic_exchange(list, added);
    return CL_SUCCESS;
}

bool twin_icd_destructor_pop(twin_icd_destructors *list, twin_icd_destructor *out)
{
    twin_icd_destructor *first = *list;
    if (!first) {
        return false;
    }
    *out = *first;
    *list = first->next;
    free(first);
    return true;
}
