/* Memory objects: their flags, storage and lifetime, and the creation of buffers. */
#include "api/icd/guard/guard.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR
};

typedef void(CL_CALLBACK *memory_destructor)(cl_mem, void *);

static bool has_several(cl_mem_flags flags)
{
    return (flags & (flags - 1)) != 0;
}

cl_int twin_icd_flags_check(cl_mem_flags flags)
{
    bool wrong = (flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER)) ||
                 has_several(flags & KERNEL_ACCESS) || has_several(flags & HOST_ACCESS) ||
                 ((flags & CL_MEM_USE_HOST_PTR) && has_several(flags & HOST_POINTER));
    return wrong ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int twin_icd_host_pointer_check(cl_mem_flags flags, const void *host)
{
    bool is_needed = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    return is_needed == (host != NULL) ? CL_SUCCESS : CL_INVALID_HOST_PTR;
}

static void destroy_memory(void *object)
{
    cl_mem memory = object;
    cl_context context = memory->object.context;
    for (twin_icd_destructor next; twin_icd_destructor_pop(&memory->destructors, &next);) {
        ((memory_destructor)next.function)(memory, next.user_data);
    }
    if (memory->guarded && !memory->parent) {
        twin_guard_memory_destroy(memory);
    }
    if (memory->storage && !memory->parent) {
        context->backend->ops->buffer_destroy(context->backend, memory->storage);
    }
    if (memory->is_counted) {
        context->allocated -= memory->size;
    }
    twin_icd_release(memory->parent);
    pthread_mutex_destroy(&memory->lock);
    free(memory->mappings);
}

static cl_mem new_memory(cl_context context, cl_mem_flags flags, size_t size)
{
    cl_mem memory =
        twin_icd_object_create(TWIN_ICD_MEMORY, sizeof *memory, context, destroy_memory);
    if (memory) {
        memory->type = CL_MEM_OBJECT_BUFFER;
        memory->flags = flags;
        memory->size = size;
        pthread_mutex_init(&memory->lock, NULL);
    }
    return memory;
}

cl_int twin_icd_memory_create(cl_mem *out, cl_context context, cl_mem_flags flags, size_t size,
                              void *host)
{
    cl_mem memory = new_memory(context, flags ? flags : CL_MEM_READ_WRITE, size);
    *out = memory;
    if (!memory) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    twin_backend *backend = context->backend;
    const uint64_t capacity = twin_icd_profile(context)->global_bytes;
    memory->is_counted = true;
    if (atomic_fetch_add(&context->allocated, size) + size > capacity) {
        return twin_icd_fail(context, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                             "%zu more bytes do not fit in the device's %" PRIu64, size, capacity);
    }
    twin_status status = flags & CL_MEM_USE_HOST_PTR
                             ? twin_emu_buffer_wrap(&memory->storage, host, size)
                             : backend->ops->buffer_create(backend, &memory->storage, size);
    if (status == TWIN_OK && context->guard) {
        status = twin_guard_memory_create(memory, flags & CL_MEM_USE_HOST_PTR ? host : NULL);
    }
    if (status != TWIN_OK) {
        return twin_icd_report(context, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
    memory->bytes = twin_emu_buffer_bytes(memory->storage);
    return CL_SUCCESS;
}

/* Whether a view with `flags` allows what its parent forbids. */
static bool widens(cl_mem_flags flags, cl_mem_flags parent)
{
    cl_mem_flags kernel = flags & KERNEL_ACCESS;
    cl_mem_flags host = flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY);
    return (kernel && (parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)) && !(parent & kernel)) ||
           (host && (parent & HOST_ACCESS) && !(parent & host));
}

cl_int twin_icd_memory_view(cl_mem *out, cl_mem parent, cl_mem_flags flags, size_t offset,
                            size_t size)
{
    *out = NULL;
    if (twin_icd_flags_check(flags) != CL_SUCCESS || (flags & HOST_POINTER) ||
        widens(flags, parent->flags)) {
        return CL_INVALID_VALUE;
    }
    cl_mem_flags inherited = HOST_POINTER | (flags & KERNEL_ACCESS ? 0 : KERNEL_ACCESS) |
                             (flags & HOST_ACCESS ? 0 : HOST_ACCESS);
    cl_mem view = new_memory(parent->object.context, flags | (parent->flags & inherited), size);
    if (!view) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    view->parent = twin_icd_retain(parent);
    view->storage = parent->storage;
    view->guarded = parent->guarded;
    view->is_in_runtime = parent->is_in_runtime;
    view->offset = parent->offset + offset;
    view->bytes = parent->bytes + offset;
    *out = view;
    return CL_SUCCESS;
}

static cl_int check_new_buffer(cl_context context, const cl_mem_properties *properties,
                               cl_mem_flags flags, size_t size, const void *host)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return CL_INVALID_CONTEXT;
    }
    if (properties && properties[0]) {
        return CL_INVALID_PROPERTY;
    }
    if (twin_icd_flags_check(flags) != CL_SUCCESS) {
        return CL_INVALID_VALUE;
    }
    if (size == 0 || size > twin_icd_profile(context)->max_alloc_bytes) {
        return CL_INVALID_BUFFER_SIZE;
    }
    return twin_icd_host_pointer_check(flags, host);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *errcode_ret)
{
    cl_mem buffer = NULL;
    cl_int code = check_new_buffer(context, properties, flags, size, host_ptr);
    if (code == CL_SUCCESS) {
        code = twin_icd_memory_create(&buffer, context, flags, size, host_ptr);
    }
    if (code == CL_SUCCESS) {
        buffer->has_properties = properties != NULL;
        if (flags & CL_MEM_COPY_HOST_PTR) {
            code = twin_icd_copy((twin_icd_box){buffer, buffer->bytes, .extent = {size, 1, 1}},
                                 (twin_icd_box){.bytes = host_ptr});
        }
    }
    return twin_icd_created(buffer, code, errcode_ret);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

static cl_int check_sub_buffer(cl_mem buffer, cl_buffer_create_type type,
                               const cl_buffer_region *region)
{
    if (!twin_icd_is_buffer(buffer) || buffer->parent) {
        return CL_INVALID_MEM_OBJECT;
    }
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region) {
        return CL_INVALID_VALUE;
    }
    if (region->size == 0) {
        return CL_INVALID_BUFFER_SIZE;
    }
    if (!twin_icd_buffer_holds(buffer, region->origin, region->size)) {
        return CL_INVALID_VALUE;
    }
    return region->origin % twin_icd_profile(buffer->object.context)->base_align_bytes
               ? CL_MISALIGNED_SUB_BUFFER_OFFSET
               : CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                         cl_buffer_create_type buffer_create_type, const void *buffer_create_info,
                         cl_int *errcode_ret)
{
    const cl_buffer_region *region = buffer_create_info;
    cl_mem view = NULL;
    cl_int code = check_sub_buffer(buffer, buffer_create_type, region);
    if (code == CL_SUCCESS) {
        code = twin_icd_memory_view(&view, buffer, flags, region->origin, region->size);
    }
    return twin_icd_created(view, code, errcode_ret);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, memory_destructor pfn_notify,
                                        void *user_data)
{
    if (!twin_icd_is(memobj, TWIN_ICD_MEMORY)) {
        return CL_INVALID_MEM_OBJECT;
    }
    return twin_icd_destructor_push(&memobj->destructors, (void (*)(void))pfn_notify, user_data);
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
    static const cl_mem_properties empty_list = 0;
    if (!twin_icd_is(memobj, TWIN_ICD_MEMORY)) {
        return CL_INVALID_MEM_OBJECT;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_MEM_TYPE, TWIN_AS(cl_uint, memobj->type)},
        {CL_MEM_FLAGS, TWIN_AS(cl_ulong, memobj->flags)},
        {CL_MEM_SIZE, TWIN_AS(size_t, memobj->size)},
        {CL_MEM_HOST_PTR,
         TWIN_AS(void *, memobj->flags &CL_MEM_USE_HOST_PTR ? memobj->bytes : NULL)},
        {CL_MEM_MAP_COUNT, TWIN_AS(cl_uint, memobj->mapping_count)},
        {CL_MEM_REFERENCE_COUNT, TWIN_AS(cl_uint, memobj->object.references)},
        {CL_MEM_CONTEXT, TWIN_AS(void *, memobj->object.context)},
        {CL_MEM_ASSOCIATED_MEMOBJECT, TWIN_AS(void *, memobj->parent)},
        {CL_MEM_OFFSET, TWIN_AS(size_t, twin_icd_is_buffer(memobj) ? memobj->offset : 0)},
        {CL_MEM_USES_SVM_POINTER, TWIN_AS(cl_uint, CL_FALSE)},
        {CL_MEM_PROPERTIES, &empty_list, memobj->has_properties ? sizeof empty_list : 0},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static cl_int check_use(const twin_icd_command *command, cl_mem memory, bool is_valid,
                        unsigned host_use)
{
    cl_int code = twin_icd_command_check(command);
    if (code != CL_SUCCESS) {
        return code;
    }
    if (!is_valid) {
        return CL_INVALID_MEM_OBJECT;
    }
    if (memory->object.context != command->queue->object.context) {
        return CL_INVALID_CONTEXT;
    }
    cl_mem_flags forbidding = (host_use ? CL_MEM_HOST_NO_ACCESS : 0) |
                              (host_use & TWIN_ICD_HOST_READS ? CL_MEM_HOST_WRITE_ONLY : 0) |
                              (host_use & TWIN_ICD_HOST_WRITES ? CL_MEM_HOST_READ_ONLY : 0);
    return memory->flags & forbidding ? CL_INVALID_OPERATION : CL_SUCCESS;
}

cl_int twin_icd_buffer_check(const twin_icd_command *command, cl_mem buffer, unsigned host_use)
{
    return check_use(command, buffer, twin_icd_is_buffer(buffer), host_use);
}

cl_int twin_icd_image_check(const twin_icd_command *command, cl_mem image, unsigned host_use)
{
    return check_use(command, image, twin_icd_is_image(image), host_use);
}
