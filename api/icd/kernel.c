/* Creating kernels, and setting their arguments. */
#include "api/icd/guard/guard.h"

#include "core/image.h"

#include <stdlib.h>
#include <string.h>

enum {
    FOREIGN_VALUE_BYTES = 4096 /* the room for an argument whose parameter is not known */
};

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;
    free(kernel->values);
    kernel->program->kernel_count--;
    twin_icd_release(kernel->program);
}

/* Gives each value its place, aligned as the host's types need. */
static void place_values(cl_kernel kernel)
{
    const size_t align = _Alignof(max_align_t);
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        const twin_param *param = &kernel->signature->params[i];
        twin_icd_arg *arg = &kernel->args[i];
        arg->kind = param->kind;
        arg->value_at = kernel->value_bytes;
        if (twin_icd_program_is_foreign(kernel->program)) {
            arg->size = FOREIGN_VALUE_BYTES;
        } else if (param->kind == TWIN_PARAM_VALUE) {
            arg->size = param->layout->size;
        }
        kernel->value_bytes += (arg->size + align - 1) / align * align;
    }
}

/* The program must not be rebuilt meanwhile. Even on failure, the caller releases *out. */
static cl_int create(cl_kernel *out, cl_program program, twin_icd_entry *entry)
{
    cl_context context = program->object.context;
    const twin_signature *signature = entry->signature;
    size_t size = sizeof(struct _cl_kernel) + signature->param_count * sizeof(twin_icd_arg);
    cl_kernel kernel = twin_icd_object_create(TWIN_ICD_KERNEL, size, context, destroy_kernel);
    *out = kernel;
    if (!kernel) {
        return twin_icd_error(CL_OUT_OF_HOST_MEMORY, "out of memory");
    }
    program->kernel_count++;
    kernel->program = twin_icd_retain(program);
    kernel->entry = entry;
    kernel->signature = signature;
    kernel->facts = entry->facts;
    place_values(kernel);
    kernel->values = calloc(1, kernel->value_bytes + 1);
    if (!kernel->values) {
        return twin_icd_error(CL_OUT_OF_HOST_MEMORY, "out of memory");
    }
    if (context->guard) {
        kernel->limits =
            (twin_kernel_limits){program->limits->max_group_size, entry->facts->local_bytes,
                                 entry->facts->private_bytes};
        return CL_SUCCESS;
    }
    twin_status status = context->backend->ops->kernel_limits(context->backend, program->built,
                                                              signature->name, &kernel->limits);
    if (status == TWIN_OK && twin_icd_current_settings()->eager) {
        status = twin_emu_program_prepare(program->built, &(twin_call){.kernel = signature->name});
    }
    return status == TWIN_OK ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

/* Under the program's lock. A failure sets the last error. */
static cl_int create_named(cl_kernel *out, cl_program program, const char *name)
{
    if (!twin_icd_program_is_executable(program)) {
        return twin_icd_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    }
    if (!name) {
        return twin_icd_error(CL_INVALID_VALUE, "the kernel's name is NULL");
    }
    for (size_t i = 0; i < program->entry_count; i++) {
        if (strcmp(program->entries[i].signature->name, name) == 0) {
            return create(out, program, &program->entries[i]);
        }
    }
    size_t index;
    if (program->module && twin_module_find(program->module, name, &index)) {
        return twin_icd_error(CL_INVALID_KERNEL_DEFINITION, "kernel `%s` cannot be created: %s",
                              name, twin_module_facts(program->module, index)->unsupported);
    }
    return twin_icd_error(CL_INVALID_KERNEL_NAME, "the program has no kernel `%s`", name);
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    if (!twin_icd_is(program, TWIN_ICD_PROGRAM)) {
        return twin_icd_created(NULL, CL_INVALID_PROGRAM, errcode_ret);
    }
    cl_kernel kernel = NULL;
    pthread_mutex_lock(&program->lock);
    cl_int code = create_named(&kernel, program, kernel_name);
    pthread_mutex_unlock(&program->lock);
    if (code != CL_SUCCESS) {
        twin_icd_report(program->object.context, code);
    }
    return twin_icd_created(kernel, code, errcode_ret);
}

/* Under the program's lock. A failure sets the last error. */
static cl_int create_all(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
    if (!twin_icd_program_is_executable(program)) {
        return twin_icd_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    }
    *count = (cl_uint)program->entry_count;
    if (!kernels) {
        return CL_SUCCESS;
    }
    if (capacity < *count) {
        return twin_icd_error(CL_INVALID_VALUE, "there is no capacity for %u kernels", *count);
    }
    cl_int code = CL_SUCCESS;
    size_t made = 0;
    for (; code == CL_SUCCESS && made < *count; made++) {
        code = create(&kernels[made], program, &program->entries[made]);
    }
    while (code != CL_SUCCESS && made > 0) {
        twin_icd_release(kernels[--made]);
    }
    return code;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    if (!twin_icd_is(program, TWIN_ICD_PROGRAM)) {
        return CL_INVALID_PROGRAM;
    }
    cl_uint count = 0;
    pthread_mutex_lock(&program->lock);
    cl_int code = create_all(program, num_kernels, kernels, &count);
    pthread_mutex_unlock(&program->lock);
    if (code != CL_SUCCESS) {
        return twin_icd_report(program->object.context, code);
    }
    if (num_kernels_ret) {
        *num_kernels_ret = count;
    }
    return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    if (!twin_icd_is(source_kernel, TWIN_ICD_KERNEL)) {
        return twin_icd_created(NULL, CL_INVALID_KERNEL, errcode_ret);
    }
    cl_kernel clone;
    cl_int code = create(&clone, source_kernel->program, source_kernel->entry);
    if (code == CL_SUCCESS) {
        clone->reaches_shared = source_kernel->reaches_shared;
        memcpy(clone->values, source_kernel->values, clone->value_bytes);
        memcpy(clone->args, source_kernel->args,
               clone->signature->param_count * sizeof(twin_icd_arg));
    }
    return twin_icd_created(clone, code, errcode_ret);
}

static cl_int set_value(cl_kernel kernel, const twin_icd_arg *arg, size_t size, const void *value)
{
    if (!value) {
        return CL_INVALID_ARG_VALUE;
    }
    if (size != arg->size) {
        return CL_INVALID_ARG_SIZE;
    }
    memcpy(kernel->values + arg->value_at, value, size);
    return CL_SUCCESS;
}

static cl_int set_local(twin_icd_arg *arg, size_t size, const void *value)
{
    if (value) {
        return CL_INVALID_ARG_VALUE;
    }
    if (size == 0) {
        return CL_INVALID_ARG_SIZE;
    }
    arg->size = size;
    return CL_SUCCESS;
}

static cl_int set_buffer(cl_context context, twin_icd_arg *arg, cl_mem buffer)
{
    if (buffer && (!twin_icd_is_buffer(buffer) || buffer->object.context != context)) {
        return CL_INVALID_MEM_OBJECT;
    }
    arg->memory = buffer;
    arg->shared = NULL;
    return CL_SUCCESS;
}

static cl_int set_image(cl_context context, const twin_param *param, twin_icd_arg *arg,
                        cl_mem image)
{
    if (!twin_icd_is_image(image) || image->object.context != context) {
        return CL_INVALID_MEM_OBJECT;
    }
    if (image->image.kind != param->image ||
        (param->access != TWIN_ACCESS_WRITE && (image->flags & CL_MEM_WRITE_ONLY)) ||
        (param->access != TWIN_ACCESS_READ && (image->flags & CL_MEM_READ_ONLY))) {
        return CL_INVALID_ARG_VALUE;
    }
    arg->memory = image;
    return CL_SUCCESS;
}

static cl_int set_sampler(cl_context context, twin_icd_arg *arg, cl_sampler sampler)
{
    if (!twin_icd_is(sampler, TWIN_ICD_SAMPLER) || sampler->object.context != context) {
        return CL_INVALID_SAMPLER;
    }
    arg->sampler = twin_sampler_bits(sampler->normalized, sampler->addressing, sampler->filter);
    return CL_SUCCESS;
}

static cl_int set_handle(cl_context context, const twin_param *param, twin_icd_arg *arg,
                         size_t size, const void *value)
{
    void *handle = NULL;
    if (size != sizeof handle) {
        return CL_INVALID_ARG_SIZE;
    }
    if (value) {
        memcpy((void *)&handle, value, sizeof handle);
    }
    switch (param->kind) {
    case TWIN_PARAM_IMAGE:
        return set_image(context, param, arg, handle);
    case TWIN_PARAM_SAMPLER:
        return set_sampler(context, arg, handle);
    default:
        return set_buffer(context, arg, handle);
    }
}

/* For a parameter that is not known. A null buffer goes to the real driver as the bytes that it is.
 */
static cl_int set_by_guess(cl_kernel kernel, twin_icd_arg *arg, size_t size, const void *value)
{
    void *handle = NULL;
    if (size > FOREIGN_VALUE_BYTES && value) {
        return CL_INVALID_ARG_SIZE;
    }
    if (value) {
        memcpy(kernel->values + arg->value_at, value, size);
        memcpy((void *)&handle, value, size == sizeof handle ? size : 0);
    }
    *arg = (twin_icd_arg){.kind = value ? TWIN_PARAM_VALUE : TWIN_PARAM_LOCAL,
                          .value_at = arg->value_at,
                          .size = size};
    if (!twin_guard_has_handle(kernel->object.context->guard, handle)) {
        return CL_SUCCESS;
    }
    if (twin_icd_is(handle, TWIN_ICD_SAMPLER)) {
        arg->kind = TWIN_PARAM_SAMPLER;
        return set_sampler(kernel->object.context, arg, handle);
    }
    arg->kind = TWIN_PARAM_BUFFER;
    arg->memory = handle;
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    if (!twin_icd_is(kernel, TWIN_ICD_KERNEL)) {
        return CL_INVALID_KERNEL;
    }
    if (arg_index >= kernel->signature->param_count) {
        return CL_INVALID_ARG_INDEX;
    }
    cl_context context = kernel->object.context;
    const twin_param *param = &kernel->signature->params[arg_index];
    twin_icd_arg *arg = &kernel->args[arg_index];
    cl_int code;
    if (twin_icd_program_is_foreign(kernel->program)) {
        code = set_by_guess(kernel, arg, arg_size, arg_value);
    } else if (param->kind == TWIN_PARAM_VALUE) {
        code = set_value(kernel, arg, arg_size, arg_value);
    } else if (param->kind == TWIN_PARAM_LOCAL) {
        code = set_local(arg, arg_size, arg_value);
    } else {
        code = set_handle(context, param, arg, arg_size, arg_value);
    }
    if (code != CL_SUCCESS) {
        return twin_icd_fail(context, code, "kernel `%s`: `%s %s` cannot take these %zu bytes",
                             kernel->signature->name, param->type_name, param->name, arg_size);
    }
    arg->is_set = true;
    return CL_SUCCESS;
}

uint64_t twin_icd_kernel_local_bytes(cl_kernel kernel)
{
    uint64_t total = kernel->limits.local_bytes;
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        if (kernel->args[i].kind == TWIN_PARAM_LOCAL &&
            __builtin_add_overflow(total, kernel->args[i].size, &total)) {
            return UINT64_MAX;
        }
    }
    return total;
}
