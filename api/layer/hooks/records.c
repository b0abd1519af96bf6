/* The records of the program's objects, found by their handles. */
#include "api/layer/hooks/layer.h"

#include <search.h>
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const twin_record *)left)->handle;
    uintptr_t b = (uintptr_t)((const twin_record *)right)->handle;
    return (a > b) - (a < b);
}

static twin_record *find(const void *handle, twin_record_kind kind)
{
    twin_record **place = tfind(&(twin_record){.handle = handle}, &twin_layer.records, compare);
    return place && (*place)->kind == kind ? *place : NULL;
}

/* The layer may hold a record after its object has gone and the handle has been used again. */
void twin_record_add(twin_record *record)
{
    record->references = 1;
    pthread_mutex_lock(&twin_layer.lock);
    twin_record **place = tsearch(record, &twin_layer.records, compare);
    if (place) {
        *place = record;
    }
    pthread_mutex_unlock(&twin_layer.lock);
}

void *twin_record_hold(const void *handle, twin_record_kind kind)
{
    pthread_mutex_lock(&twin_layer.lock);
    twin_record *record = find(handle, kind);
    if (record) {
        record->references++;
    }
    pthread_mutex_unlock(&twin_layer.lock);
    return record;
}

static void drop(twin_record *record, size_t count)
{
    if (!record) {
        return;
    }
    pthread_mutex_lock(&twin_layer.lock);
    bool is_last = (record->references -= count) == 0;
    if (is_last && find(record->handle, record->kind) == record) {
        tdelete(record, &twin_layer.records, compare);
    }
    pthread_mutex_unlock(&twin_layer.lock);
    if (is_last) {
        if (record->dispose) {
            record->dispose(record);
        }
        drop(record->parent, 1);
        free(record);
    }
}

void twin_record_drop(void *record)
{
    drop(record, 1);
}

void twin_record_release(const void *handle, twin_record_kind kind)
{
    drop(twin_record_hold(handle, kind), 2);
}

#define DEFINE_RETAIN_AND_RELEASE(Name, type, kind)                                                \
    static cl_int CL_API_CALL retain_##type(type handle)                                           \
    {                                                                                              \
        twin_record_hold(handle, kind);                                                            \
        return twin_layer.below->clRetain##Name(handle);                                           \
    }                                                                                              \
    static cl_int CL_API_CALL release_##type(type handle)                                          \
    {                                                                                              \
        twin_record_release(handle, kind);                                                         \
        return twin_layer.below->clRelease##Name(handle);                                          \
    }

DEFINE_RETAIN_AND_RELEASE(MemObject, cl_mem, TWIN_RECORD_MEMORY)
DEFINE_RETAIN_AND_RELEASE(Sampler, cl_sampler, TWIN_RECORD_SAMPLER)
DEFINE_RETAIN_AND_RELEASE(Program, cl_program, TWIN_RECORD_PROGRAM)
DEFINE_RETAIN_AND_RELEASE(Kernel, cl_kernel, TWIN_RECORD_KERNEL)
DEFINE_RETAIN_AND_RELEASE(Event, cl_event, TWIN_RECORD_EVENT)

void twin_layer_hook_references(cl_icd_dispatch *table)
{
    table->clRetainMemObject = retain_cl_mem;
    table->clReleaseMemObject = release_cl_mem;
    table->clRetainSampler = retain_cl_sampler;
    table->clReleaseSampler = release_cl_sampler;
    table->clRetainProgram = retain_cl_program;
    table->clReleaseProgram = release_cl_program;
    table->clRetainKernel = retain_cl_kernel;
    table->clReleaseKernel = release_cl_kernel;
    table->clRetainEvent = retain_cl_event;
    table->clReleaseEvent = release_cl_event;
}
