/* Handles, reference counts and query replies. */
#include "api/icd/object.h"

#include <stdlib.h>
#include <string.h>

void *twin_icd_object_create(twin_icd_kind kind, size_t size, cl_context context,
                             void (*destroy)(void *object))
{
    twin_icd_object *object = calloc(1, size);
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
        object->kind = TWIN_ICD_DEAD;
        if (object->destroy) {
            object->destroy(object);
        }
        free(object);
        object = context;
    }
}

cl_int twin_icd_retain_checked(void *handle, twin_icd_kind kind, cl_int invalid)
{
    if (!twin_icd_is(handle, kind)) {
        return invalid;
    }
    twin_icd_retain(handle);
    return CL_SUCCESS;
}

cl_int twin_icd_release_checked(void *handle, twin_icd_kind kind, cl_int invalid)
{
    if (!twin_icd_is(handle, kind)) {
        return invalid;
    }
    twin_icd_release(handle);
    return CL_SUCCESS;
}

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

cl_int twin_icd_reply_bytes(twin_icd_reply reply, const void *bytes, size_t size)
{
    if (reply.value && reply.capacity < size) {
        return CL_INVALID_VALUE;
    }
    if (reply.value && size) {
        memcpy(reply.value, bytes, size);
    }
    if (reply.size) {
        *reply.size = size;
    }
    return CL_SUCCESS;
}

cl_int twin_icd_reply_text(twin_icd_reply reply, const char *text)
{
    return twin_icd_reply_bytes(reply, text, strlen(text) + 1);
}

cl_int twin_icd_reply_uint(twin_icd_reply reply, cl_uint value)
{
    return twin_icd_reply_bytes(reply, &value, sizeof value);
}

cl_int twin_icd_reply_ulong(twin_icd_reply reply, cl_ulong value)
{
    return twin_icd_reply_bytes(reply, &value, sizeof value);
}

cl_int twin_icd_reply_size(twin_icd_reply reply, size_t value)
{
    return twin_icd_reply_bytes(reply, &value, sizeof value);
}

cl_int twin_icd_reply_sizes(twin_icd_reply reply, const uint64_t values[3])
{
    const size_t sizes[3] = {values[0], values[1], values[2]};
    return twin_icd_reply_bytes(reply, sizes, sizeof sizes);
}

cl_int twin_icd_reply_pointer(twin_icd_reply reply, const void *value)
{
    return twin_icd_reply_bytes(reply, (const void *)&value, sizeof value);
}
