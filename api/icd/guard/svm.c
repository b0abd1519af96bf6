/* Shared virtual memory. It is the real driver's, in this process, and kernels that use it are not
 * guarded. A device with no real driver behind it has none. */
#include "api/icd/guard/guard.h"

#include <stdlib.h>

typedef void(CL_CALLBACK *free_callback)(cl_command_queue, cl_uint, void **, void *);

typedef struct svm_command {
    cl_command_type type;
    cl_command_queue queue;
    void *to;
    const void *from;
    size_t size;
    cl_map_flags flags;
    size_t pattern_bytes;
    char pattern[TWIN_ICD_MAX_PATTERN_BYTES];
} svm_command;

typedef struct free_command {
    cl_command_queue queue;
    free_callback function;
    void *user_data;
    cl_uint count;
    void *pointers[];
} free_command;

/* The context's guard, with its real context open; or NULL. */
static twin_guard *open_guard(cl_context context)
{
    cl_device_svm_capabilities capabilities = 0;
    if (twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        clGetDeviceInfo(context->device, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities,
                        &capabilities, NULL);
    }
    if (!capabilities) {
        return NULL;
    }
    pthread_mutex_lock(&context->guard->lock);
    cl_int code = twin_guard_open_real(context->guard);
    pthread_mutex_unlock(&context->guard->lock);
    return code == CL_SUCCESS ? context->guard : NULL;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    const twin_guard *guard = open_guard(context);
    return guard ? guard->real->cl->clSVMAlloc(guard->real_context, flags, size, alignment) : NULL;
}

void clSVMFree(cl_context context, void *svm_pointer)
{
    const twin_guard *guard = open_guard(context);
    if (guard) {
        guard->real->cl->clSVMFree(guard->real_context, svm_pointer);
    }
}

static cl_int run(const void *data)
{
    const svm_command *self = data;
    const twin_guard *guard = self->queue->object.context->guard;
    const cl_icd_dispatch *cl = guard->real->cl;
    cl_command_queue queue = guard->real_queue;
    cl_int code;
    if (self->type == CL_COMMAND_SVM_MEMCPY) {
        code =
            cl->clEnqueueSVMMemcpy(queue, CL_TRUE, self->to, self->from, self->size, 0, NULL, NULL);
    } else if (self->type == CL_COMMAND_SVM_MEMFILL) {
        code = cl->clEnqueueSVMMemFill(queue, self->to, self->pattern, self->pattern_bytes,
                                       self->size, 0, NULL, NULL);
    } else if (self->type == CL_COMMAND_SVM_MAP) {
        code =
            cl->clEnqueueSVMMap(queue, CL_TRUE, self->flags, self->to, self->size, 0, NULL, NULL);
    } else {
        code = cl->clEnqueueSVMUnmap(queue, self->to, 0, NULL, NULL);
    }
    return code == CL_SUCCESS ? cl->clFinish(queue) : code;
}

/* `work` may be NULL. */
static cl_int enqueue_work(twin_icd_command command, const twin_icd_work *work)
{
    cl_int code = twin_icd_command_check(&command);
    if (code == CL_SUCCESS && !open_guard(command.queue->object.context)) {
        code = CL_INVALID_OPERATION;
    }
    return code == CL_SUCCESS ? twin_icd_enqueue(&command, work) : code;
}

static cl_int enqueue(twin_icd_command command, svm_command data)
{
    data.type = command.type;
    data.queue = command.queue;
    return enqueue_work(command, &(twin_icd_work){run, &data, sizeof data, {NULL}});
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
    return enqueue(TWIN_ICD_COMMAND(CL_COMMAND_SVM_MEMCPY, blocking_copy),
                   (svm_command){.to = dst_ptr, .from = src_ptr, .size = size});
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    svm_command data = {.to = svm_ptr, .size = size};
    /* The real driver refuses the empty pattern that stands for a wrong one. */
    if (pattern && pattern_size <= sizeof data.pattern) {
        data.pattern_bytes = pattern_size;
        memcpy(data.pattern, pattern, pattern_size);
    }
    return enqueue(TWIN_ICD_COMMAND(CL_COMMAND_SVM_MEMFILL, CL_FALSE), data);
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags,
                       void *svm_ptr, size_t size, cl_uint num_events_in_wait_list,
                       const cl_event *event_wait_list, cl_event *event)
{
    return enqueue(TWIN_ICD_COMMAND(CL_COMMAND_SVM_MAP, blocking_map),
                   (svm_command){.to = svm_ptr, .size = size, .flags = flags});
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event)
{
    return enqueue(TWIN_ICD_COMMAND(CL_COMMAND_SVM_UNMAP, CL_FALSE), (svm_command){.to = svm_ptr});
}

/* A migration is only a hint. */
cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers,
                              const void **svm_pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    (void)num_svm_pointers, (void)svm_pointers, (void)sizes, (void)flags;
    return enqueue_work(TWIN_ICD_COMMAND(CL_COMMAND_SVM_MIGRATE_MEM, CL_FALSE), NULL);
}

static cl_int run_free(const void *data)
{
    free_command *self = (free_command *)data;
    if (self->function) {
        self->function(self->queue, self->count, self->pointers, self->user_data);
    }
    for (cl_uint i = 0; !self->function && i < self->count; i++) {
        clSVMFree(self->queue->object.context, self->pointers[i]);
    }
    return CL_COMPLETE;
}

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers,
                        void *svm_pointers[], free_callback pfn_free_func, void *user_data,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event)
{
    const cl_uint count = svm_pointers ? num_svm_pointers : 0;
    const size_t size = sizeof(free_command) + count * sizeof(void *);
    free_command *data = malloc(size);
    if (!data) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    *data = (free_command){command_queue, pfn_free_func, user_data, count};
    for (cl_uint i = 0; i < count; i++) {
        data->pointers[i] = svm_pointers[i];
    }
    cl_int code = enqueue_work(TWIN_ICD_COMMAND(CL_COMMAND_SVM_FREE, CL_FALSE),
                               &(twin_icd_work){run_free, data, size, {NULL}});
    free(data);
    return code;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    if (!twin_icd_is(kernel, TWIN_ICD_KERNEL)) {
        return CL_INVALID_KERNEL;
    }
    if (!open_guard(kernel->object.context)) {
        return CL_INVALID_OPERATION;
    }
    cl_int code = clSetKernelArg(kernel, arg_index, sizeof(cl_mem), NULL);
    if (code == CL_SUCCESS) {
        kernel->args[arg_index].kind = TWIN_PARAM_BUFFER;
        kernel->args[arg_index].shared = arg_value;
    }
    return code;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                           size_t param_value_size, const void *param_value)
{
    if (!twin_icd_is(kernel, TWIN_ICD_KERNEL)) {
        return CL_INVALID_KERNEL;
    }
    twin_guard *guard = open_guard(kernel->object.context);
    if (!guard) {
        return CL_INVALID_OPERATION;
    }
    cl_kernel real = NULL;
    pthread_mutex_lock(&guard->lock);
    cl_int code = twin_unguarded_kernel(kernel, &real);
    if (code == CL_SUCCESS) {
        code =
            guard->real->cl->clSetKernelExecInfo(real, param_name, param_value_size, param_value);
    }
    pthread_mutex_unlock(&guard->lock);
    kernel->reaches_shared |= code == CL_SUCCESS;
    return code;
}
