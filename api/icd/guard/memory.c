/* Memory objects whose contents the runtime holds. */
#include "api/icd/guard/guard.h"

#include <search.h>

twin_status twin_guard_memory_create(cl_mem memory, const void *host)
{
    cl_context context = memory->object.context;
    /* Programs for a CPU device read and write such memory with no map, and get away with it. */
    memory->is_in_runtime = twin_icd_profile(context)->type != TWIN_DEVICE_CPU ||
                            !(memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR));
    twin_guard *guard = context->guard;
    pthread_mutex_lock(&guard->lock);
    twin_status status = twin_buffer_create(&memory->guarded, guard->runtime, memory->size,
                                            memory->is_in_runtime ? host : NULL);
    pthread_mutex_unlock(&guard->lock);
    return status;
}

void twin_guard_memory_destroy(cl_mem memory)
{
    twin_guard *guard = memory->object.context->guard;
    pthread_mutex_lock(&guard->lock);
    twin_buffer_destroy(memory->guarded);
    pthread_mutex_unlock(&guard->lock);
}

/* Where a box lies in the runtime's buffer, which is the whole of a view's parent. */
static twin_region region_in_buffer(twin_icd_box box)
{
    return (twin_region){{box.memory->offset + twin_region_start(&box.region)},
                         box.region.row_pitch,
                         box.extent[2] > 1 ? box.region.slice_pitch : 0};
}

static cl_int transfer_code(cl_context context, twin_status status)
{
    return status == TWIN_OK ? CL_SUCCESS : twin_icd_report(context, CL_OUT_OF_RESOURCES);
}

cl_int twin_guard_copy(twin_icd_box to, twin_icd_box from)
{
    const bool writes = twin_icd_box_is_in_runtime(to);
    const bool reads = !writes || twin_icd_box_is_in_runtime(from);
    const twin_region target = writes ? region_in_buffer(to) : to.region;
    const twin_region source = reads ? region_in_buffer(from) : from.region;
    cl_context context = (writes ? to : from).memory->object.context;
    twin_status status;
    pthread_mutex_lock(&context->guard->lock);
    if (writes && reads) {
        status = twin_buffer_copy_region(to.memory->guarded, &target, from.memory->guarded, &source,
                                         to.extent);
    } else if (writes) {
        status =
            twin_buffer_write_region(to.memory->guarded, &target, from.bytes, &source, to.extent);
    } else {
        status =
            twin_buffer_read_region(from.memory->guarded, &source, to.bytes, &target, to.extent);
    }
    pthread_mutex_unlock(&context->guard->lock);
    return transfer_code(context, status);
}

cl_int twin_guard_fill(twin_icd_box to, const void *pattern, size_t pattern_bytes)
{
    cl_context context = to.memory->object.context;
    const twin_region region = region_in_buffer(to);
    pthread_mutex_lock(&context->guard->lock);
    twin_status status = twin_buffer_fill(to.memory->guarded, twin_region_start(&region),
                                          to.extent[0], pattern, pattern_bytes);
    pthread_mutex_unlock(&context->guard->lock);
    return transfer_code(context, status);
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

bool twin_guard_add_handle(twin_guard *guard, void *handle)
{
    pthread_mutex_lock(&guard->handles_lock);
    bool is_added = tsearch(handle, &guard->handles, compare_addresses) != NULL;
    pthread_mutex_unlock(&guard->handles_lock);
    return is_added;
}

void twin_guard_remove_handle(twin_guard *guard, void *handle)
{
    pthread_mutex_lock(&guard->handles_lock);
    tdelete(handle, &guard->handles, compare_addresses);
    pthread_mutex_unlock(&guard->handles_lock);
}

bool twin_guard_has_handle(twin_guard *guard, const void *handle)
{
    pthread_mutex_lock(&guard->handles_lock);
    bool is_found = tfind(handle, &guard->handles, compare_addresses) != NULL;
    pthread_mutex_unlock(&guard->handles_lock);
    return is_found;
}
