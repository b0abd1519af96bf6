/* Programs and launches that the runtime cannot take, in a context that is otherwise guarded. The
 * real driver runs them in this process, on copies of their memory objects. */
#include "api/icd/guard/guard.h"

#include "core/image.h"
#include "opencl/driver.h"

#include <stdlib.h>

cl_int twin_unguarded_load(cl_program program, const void *bytes, size_t size, bool is_il)
{
    twin_guard *guard = program->object.context->guard;
    pthread_mutex_lock(&guard->lock);
    cl_int code = twin_guard_open_real(guard);
    if (code == CL_SUCCESS) {
        const cl_icd_dispatch *cl = guard->real->cl;
        const unsigned char *binary = bytes;
        program->origin = TWIN_ICD_FROM_FOREIGN;
        program->real =
            is_il ? cl->clCreateProgramWithIL(guard->real_context, bytes, size, &code)
                  : cl->clCreateProgramWithBinary(guard->real_context, 1, &guard->real->id, &size,
                                                  &binary, NULL, &code);
    }
    pthread_mutex_unlock(&guard->lock);
    return code;
}

bool twin_unguarded_accepts(cl_device_id device, const twin_source *source)
{
    twin_backend *worker = NULL;
    twin_backend_program *built = NULL;
    if (!device->real || twin_worker_open_device(&worker, twin_guard_worker(), device->real)) {
        return false;
    }
    twin_worker_set_time_limit(worker, TWIN_CALL_BUILD * twin_guard_worker()->seconds);
    const bool accepts = worker->ops->program_build(worker, &built, source, NULL) == TWIN_OK;
    if (accepts) {
        worker->ops->program_destroy(worker, built);
    }
    worker->ops->close(worker);
    return accepts;
}

/* With the guard's lock held. A program that has no real one yet gets it from `text`. */
static cl_int build_real(cl_program program, const char *text, const char *options)
{
    twin_guard *guard = program->object.context->guard;
    cl_int code = twin_guard_open_real(guard);
    if (code == CL_SUCCESS && !program->real) {
        program->real =
            guard->real->cl->clCreateProgramWithSource(guard->real_context, 1, &text, NULL, &code);
    }
    return code == CL_SUCCESS ? guard->real->cl->clBuildProgram(program->real, 1, &guard->real->id,
                                                                options, NULL, NULL)
                              : code;
}

/* Only a kernel's name and the number of its parameters are known. */
static cl_int describe(cl_program program, twin_icd_entry *entry)
{
    static const twin_kernel_facts unknown = {.non_uniform_groups = true};
    const cl_icd_dispatch *cl = program->object.context->guard->real->cl;
    size_t length = 0;
    cl_uint count = 0;
    cl->clGetKernelInfo(entry->real, CL_KERNEL_FUNCTION_NAME, 0, NULL, &length);
    cl->clGetKernelInfo(entry->real, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    twin_signature *signature = TWIN_NEW(&program->arena, twin_signature);
    char *name = TWIN_NEW_ARRAY(&program->arena, char, length + 1);
    twin_param *params = TWIN_NEW_ARRAY(&program->arena, twin_param, count);
    if (!signature || !name || !params) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    for (cl_uint i = 0; i < count; i++) {
        params[i] = (twin_param){.name = "an argument", .type_name = ""};
    }
    *signature = (twin_signature){.name = name, .params = params, .param_count = count};
    entry->signature = signature;
    entry->facts = &unknown;
    return cl->clGetKernelInfo(entry->real, CL_KERNEL_FUNCTION_NAME, length, name, NULL);
}

static cl_int list_kernels(cl_program program)
{
    const cl_icd_dispatch *cl = program->object.context->guard->real->cl;
    cl_uint count = 0;
    cl_int code = cl->clCreateKernelsInProgram(program->real, 0, NULL, &count);
    cl_kernel *kernels = TWIN_NEW_ARRAY(&program->arena, cl_kernel, count);
    program->entries = TWIN_NEW_ARRAY(&program->arena, twin_icd_entry, count);
    if (!kernels || !program->entries) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    if (code == CL_SUCCESS && count) {
        code = cl->clCreateKernelsInProgram(program->real, count, kernels, NULL);
    }
    program->entry_count = code == CL_SUCCESS ? count : 0;
    for (size_t i = 0; i < program->entry_count; i++) {
        program->entries[i].real = kernels[i];
        code = code == CL_SUCCESS ? describe(program, &program->entries[i]) : code;
    }
    return code;
}

twin_status twin_unguarded_build(cl_program program)
{
    twin_guard *guard = program->object.context->guard;
    pthread_mutex_lock(&guard->lock);
    cl_int code = build_real(program, twin_text_string(&program->source),
                             twin_text_string(&program->options));
    if (program->real) {
        const twin_cl functions = {.GetProgramBuildInfo = guard->real->cl->clGetProgramBuildInfo};
        twin_cl_build_log(&functions, program->real, guard->real->id, &program->log);
    }
    code = code == CL_SUCCESS ? list_kernels(program) : code;
    program->limits = code == CL_SUCCESS ? &guard->device->profile : NULL;
    pthread_mutex_unlock(&guard->lock);
    return twin_cl_check("clBuildProgram", code);
}

void twin_unguarded_binary(cl_program program, twin_text *out)
{
    const cl_icd_dispatch *cl = program->object.context->guard->real->cl;
    size_t size = 0;
    cl->clGetProgramInfo(program->real, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *bytes = size ? malloc(size) : NULL;
    if (bytes && cl->clGetProgramInfo(program->real, CL_PROGRAM_BINARIES, sizeof bytes,
                                      (void *)&bytes, NULL) == CL_SUCCESS) {
        twin_text_append(out, bytes, size);
    }
    free(bytes);
}

cl_int twin_unguarded_kernel(cl_kernel kernel, cl_kernel *out)
{
    cl_program program = kernel->program;
    cl_int code = CL_SUCCESS;
    if (!program->real) {
        const twin_source *source = &program->guarded->source;
        code = source->unit_count == 1
                   ? build_real(program, source->units->files->text, source->units->options)
                   : CL_INVALID_OPERATION;
    }
    if (code == CL_SUCCESS && !kernel->entry->real) {
        kernel->entry->real = program->object.context->guard->real->cl->clCreateKernel(
            program->real, kernel->signature->name, &code);
    }
    *out = kernel->entry->real;
    return code;
}

/* The real driver's copy of a memory object, for one launch. */
typedef struct mirror {
    cl_mem memory, real;
    char *bytes; /* the contents of one that is no view */
} mirror;

typedef struct real_launch {
    twin_guard *guard;
    const cl_icd_dispatch *cl;
    twin_arena arena;
    mirror *mirrors; /* an argument has three at most: an image, over a sub-buffer of a buffer */
    size_t mirror_count;
    cl_sampler *samplers; /* by argument */
    cl_int code;          /* the first error */
} real_launch;

static cl_mem create_real(real_launch *self, cl_mem memory, cl_mem parent, void *bytes)
{
    const cl_mem_flags flags = bytes ? CL_MEM_COPY_HOST_PTR : 0;
    if (memory->type == CL_MEM_OBJECT_BUFFER && parent) {
        const cl_buffer_region region = {memory->offset, memory->size};
        return self->cl->clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region,
                                           &self->code);
    }
    if (memory->type == CL_MEM_OBJECT_BUFFER) {
        return self->cl->clCreateBuffer(self->guard->real_context, flags, memory->size, bytes,
                                        &self->code);
    }
    const twin_image_layout *image = &memory->image;
    const cl_image_format format = {image->channel_order, image->channel_type};
    const cl_image_desc shape = {.image_type = memory->type,
                                 .image_width = image->width,
                                 .image_height = image->height,
                                 .image_depth = image->depth,
                                 .image_array_size = image->layers,
                                 .image_row_pitch = bytes ? image->row_pitch : 0,
                                 .image_slice_pitch =
                                     twin_icd_has_slices(image->kind) ? image->slice_pitch : 0,
                                 .buffer = parent};
    return self->cl->clCreateImage(self->guard->real_context, flags, &format, &shape, bytes,
                                   &self->code);
}

/* Makes the mirror of a memory object whose parent, if it has one, has the mirror `parent`. */
static cl_mem mirror_over(real_launch *self, cl_mem memory, cl_mem parent)
{
    for (size_t i = 0; i < self->mirror_count; i++) {
        if (self->mirrors[i].memory == memory) {
            return self->mirrors[i].real;
        }
    }
    char *bytes = parent ? NULL : memory->bytes;
    if (bytes && memory->is_in_runtime) {
        bytes = TWIN_NEW_ARRAY(&self->arena, char, memory->size);
        if (!bytes || twin_buffer_read(memory->guarded, 0, memory->size, bytes) != TWIN_OK) {
            self->code = CL_OUT_OF_HOST_MEMORY;
        }
    }
    cl_mem real = self->code == CL_SUCCESS ? create_real(self, memory, parent, bytes) : NULL;
    if (real) {
        self->mirrors[self->mirror_count++] = (mirror){memory, real, bytes};
    }
    return real;
}

static cl_mem mirror_of(real_launch *self, cl_mem memory)
{
    const cl_mem chain[] = {memory->parent ? memory->parent->parent : NULL, memory->parent, memory};
    cl_mem real = NULL;
    for (size_t i = 0; i < TWIN_COUNT(chain) && self->code == CL_SUCCESS; i++) {
        real = chain[i] ? mirror_over(self, chain[i], real) : NULL;
    }
    return real;
}

static void set_argument(real_launch *self, cl_kernel kernel, const twin_icd_launch *launch,
                         cl_uint index)
{
    const twin_arg *arg = &launch->call.args[index];
    cl_mem memory = launch->memories[index];
    void *handle = memory ? mirror_of(self, memory) : NULL;
    if (arg->kind == TWIN_PARAM_SAMPLER) {
        /* OpenCL's numbers for the addressing modes count up as OpenCL C's do. */
        const uint32_t addressing = arg->sampler & (TWIN_SAMPLER_NEAREST - 2);
        handle = self->samplers[index] = self->cl->clCreateSampler(
            self->guard->real_context, arg->sampler & TWIN_SAMPLER_NORMALIZED,
            CL_ADDRESS_NONE + addressing / 2,
            arg->sampler & TWIN_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &self->code);
    }
    if (self->code != CL_SUCCESS) {
        return;
    }
    if (arg->kind == TWIN_PARAM_VALUE || arg->kind == TWIN_PARAM_LOCAL) {
        self->code = self->cl->clSetKernelArg(kernel, index, arg->size, arg->value);
    } else if (arg->value) {
        self->code = self->cl->clSetKernelArgSVMPointer(kernel, index, arg->value);
    } else {
        self->code = self->cl->clSetKernelArg(kernel, index, sizeof handle, (void *)&handle);
    }
}

static cl_int read_back(const real_launch *self, const mirror *copy)
{
    cl_mem memory = copy->memory;
    const twin_image_layout *image = &memory->image;
    cl_int code;
    if (memory->type == CL_MEM_OBJECT_BUFFER) {
        code = self->cl->clEnqueueReadBuffer(self->guard->real_queue, copy->real, CL_TRUE, 0,
                                             memory->size, copy->bytes, 0, NULL, NULL);
    } else {
        size_t region[3];
        twin_image_region(image, region);
        code = self->cl->clEnqueueReadImage(
            self->guard->real_queue, copy->real, CL_TRUE, (size_t[3]){0}, region, image->row_pitch,
            twin_icd_has_slices(image->kind) ? image->slice_pitch : 0, copy->bytes, 0, NULL, NULL);
    }
    if (code == CL_SUCCESS && memory->is_in_runtime &&
        twin_buffer_write(memory->guarded, 0, memory->size, copy->bytes) != TWIN_OK) {
        code = CL_OUT_OF_HOST_MEMORY;
    }
    return code;
}

static void run(real_launch *self, cl_kernel kernel, const twin_icd_launch *launch)
{
    const twin_range *range = &launch->call.range;
    for (cl_uint i = 0; i < launch->call.arg_count && self->code == CL_SUCCESS; i++) {
        set_argument(self, kernel, launch, i);
    }
    if (self->code == CL_SUCCESS) {
        self->code = self->cl->clEnqueueNDRangeKernel(
            self->guard->real_queue, kernel, range->dims, range->offset, range->global,
            range->local[0] ? range->local : NULL, 0, NULL, NULL);
    }
    self->code =
        self->code == CL_SUCCESS ? self->cl->clFinish(self->guard->real_queue) : self->code;
    for (size_t i = self->mirror_count; i-- > 0;) {
        const mirror *copy = &self->mirrors[i];
        if (self->code == CL_SUCCESS && copy->bytes && !(copy->memory->flags & CL_MEM_READ_ONLY)) {
            self->code = read_back(self, copy);
        }
        self->cl->clReleaseMemObject(copy->real);
    }
    for (size_t i = 0; i < launch->call.arg_count; i++) {
        if (self->samplers[i]) {
            self->cl->clReleaseSampler(self->samplers[i]);
        }
    }
}

static const char *why_unguarded(cl_program program)
{
    if (program->module) {
        return "it uses shared virtual memory";
    }
    return program->origin == TWIN_ICD_FROM_FOREIGN
               ? "its program is IL, or a binary that the guarded driver did not make"
               : "the twin cannot take its source";
}

cl_int twin_unguarded_launch(const twin_icd_launch *launch)
{
    cl_context context = launch->object.context;
    real_launch self = {.guard = context->guard};
    self.mirrors = TWIN_NEW_ARRAY(&self.arena, mirror, 3 * launch->call.arg_count);
    self.samplers = TWIN_NEW_ARRAY(&self.arena, cl_sampler, launch->call.arg_count);
    cl_kernel kernel = NULL;
    pthread_mutex_lock(&self.guard->lock);
    self.code = self.mirrors && self.samplers ? twin_unguarded_kernel(launch->kernel, &kernel)
                                              : CL_OUT_OF_HOST_MEMORY;
    if (self.code == CL_SUCCESS) {
        self.cl = self.guard->real->cl;
        run(&self, kernel, launch);
    }
    if (self.code == CL_SUCCESS) {
        twin_guard_note_unguarded(self.guard, launch->call.kernel,
                                  why_unguarded(launch->kernel->program));
    }
    pthread_mutex_unlock(&self.guard->lock);
    twin_arena_release(&self.arena);
    return twin_cl_check(launch->call.kernel, self.code) == TWIN_OK
               ? CL_COMPLETE
               : twin_icd_report(context, self.code);
}
