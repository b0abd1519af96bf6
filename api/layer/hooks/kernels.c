/* Follows kernels and their arguments. OpenCL has one thread at a time set those and launch. */
#include "api/layer/hooks/layer.h"

#include <stdlib.h>
#include <string.h>

static void dispose(twin_record *record)
{
    twin_kernel_record *self = (twin_kernel_record *)record;
    for (size_t i = 0; i < self->arg_count; i++) {
        free(self->args[i].bytes);
    }
    free(self->args);
    if (record->parent) {
        ((twin_program_record *)record->parent)->kernel_count--;
    }
}

/* NULL for want of memory. */
static twin_kernel_record *create_record(cl_kernel handle, cl_program program, const char *name,
                                         size_t arg_count)
{
    twin_kernel_record *self = calloc(1, sizeof *self + strlen(name) + 1);
    twin_layer_arg *args = calloc(arg_count + 1, sizeof *args);
    if (!self || !args) {
        free(self);
        free(args);
        return NULL;
    }
    twin_program_record *parent = twin_record_hold(program, TWIN_RECORD_PROGRAM);
    if (parent) {
        parent->kernel_count++;
    }
    self->record = (twin_record){handle, TWIN_RECORD_KERNEL, 0, (twin_record *)parent, dispose};
    self->args = args;
    self->arg_count = arg_count;
    strcpy(self->name, name);
    twin_record_add(&self->record);
    return self;
}

static cl_int set_record(twin_kernel_record *kernel, size_t index, size_t size, const void *value)
{
    if (index >= kernel->arg_count) {
        return CL_INVALID_ARG_INDEX;
    }
    void *bytes = value ? malloc(size + 1) : NULL;
    if (bytes) {
        memcpy(bytes, value, size);
    }
    bool is_kept = bytes || !value;
    free(kernel->args[index].bytes);
    kernel->args[index] =
        (twin_layer_arg){is_kept ? TWIN_ARGUMENT_GIVEN : TWIN_ARGUMENT_UNSET, size, bytes};
    return is_kept ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static void copy_record(twin_kernel_record *to, const twin_kernel_record *from)
{
    to->reaches_shared = from->reaches_shared;
    for (size_t i = 0; i < from->arg_count; i++) {
        if (set_record(to, i, from->args[i].size, from->args[i].bytes) == CL_SUCCESS) {
            to->args[i].state = from->args[i].state;
        }
    }
}

static twin_kernel_record *add_kernel(cl_kernel handle)
{
    const cl_icd_dispatch *below = twin_layer.below;
    size_t length = 0;
    cl_uint count = 0;
    cl_program program = NULL;
    if (!handle || below->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &length) ||
        below->clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) ||
        below->clGetKernelInfo(handle, CL_KERNEL_PROGRAM, sizeof program, (void *)&program, NULL)) {
        return NULL;
    }
    char *name = calloc(length + 1, 1);
    twin_kernel_record *self = NULL;
    if (name && !below->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, length, name, NULL)) {
        self = create_record(handle, program, name, count);
    }
    free(name);
    return self;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *code)
{
    cl_kernel handle = twin_layer.below->clCreateKernel(program, name, code);
    add_kernel(handle);
    return handle;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *handles,
                                         cl_uint *count_ret)
{
    cl_uint own_count = 0;
    cl_uint *count = count_ret ? count_ret : &own_count;
    cl_int code = twin_layer.below->clCreateKernelsInProgram(program, room, handles, count);
    for (cl_uint i = 0; code == CL_SUCCESS && handles && i < *count && i < room; i++) {
        add_kernel(handles[i]);
    }
    return code;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel source, cl_int *code)
{
    cl_kernel handle = twin_layer.below->clCloneKernel(source, code);
    twin_kernel_record *to = add_kernel(handle);
    twin_kernel_record *from = twin_record_hold(source, TWIN_RECORD_KERNEL);
    if (to && from) {
        copy_record(to, from);
    }
    twin_record_drop(from);
    return handle;
}

static cl_int CL_API_CALL set_argument(cl_kernel handle, cl_uint index, size_t size,
                                       const void *value)
{
    twin_kernel_record *self = twin_record_hold(handle, TWIN_RECORD_KERNEL);
    cl_int code = twin_layer.below->clSetKernelArg(handle, index, size, value);
    if (self && code == CL_SUCCESS) {
        set_record(self, index, size, value);
    }
    twin_record_drop(self);
    return code;
}

static cl_int CL_API_CALL set_shared_argument(cl_kernel handle, cl_uint index, const void *pointer)
{
    twin_kernel_record *self = twin_record_hold(handle, TWIN_RECORD_KERNEL);
    cl_int code = twin_layer.below->clSetKernelArgSVMPointer(handle, index, pointer);
    if (self && code == CL_SUCCESS && set_record(self, index, sizeof pointer, NULL) == CL_SUCCESS &&
        pointer) {
        self->args[index].state = TWIN_ARGUMENT_SHARED;
    }
    twin_record_drop(self);
    return code;
}

static cl_int CL_API_CALL set_execution_info(cl_kernel handle, cl_kernel_exec_info name,
                                             size_t size, const void *value)
{
    twin_kernel_record *self = twin_record_hold(handle, TWIN_RECORD_KERNEL);
    cl_int code = twin_layer.below->clSetKernelExecInfo(handle, name, size, value);
    if (self && code == CL_SUCCESS) {
        self->reaches_shared = true;
    }
    twin_record_drop(self);
    return code;
}

void twin_layer_hook_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_shared_argument;
    table->clSetKernelExecInfo = set_execution_info;
}
