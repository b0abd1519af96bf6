/* Programs that the device failed to build and the twin runs instead. They look built, and their
 * kernels exist only in the layer; each holds a reference to the driver's program. */
#include "api/layer/hooks/layer.h"
#include "opencl/driver.h"

#include <string.h>

/* The hooks for all other programs and kernels. */
static cl_icd_dispatch usual;

static cl_device_id first_device(cl_program program)
{
    cl_device_id devices[256] = {0};
    usual.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, (void *)devices, NULL);
    return devices[0];
}

bool twin_build_stand_in(twin_build *build, cl_program program, twin_question_kind question)
{
    cl_device_id device = build->device ? build->device : first_device(program);
    twin_question asked = {question, .program = build->key};
    if (!build->recipe.length || !twin_link_register(device, build, &asked.device)) {
        return false;
    }
    twin_link_ask(&asked, "", &build->outlines);
    const twin_cl functions = {.GetProgramBuildInfo = twin_layer.below->clGetProgramBuildInfo};
    twin_cl_build_log(&functions, program, device, &build->log);
    build->is_unbuilt = build->outlines.length > 0;
    return build->is_unbuilt;
}

/* NULL for a program that the device has built. It lasts as long as the program. */
static const twin_build *unbuilt(cl_program program)
{
    twin_program_record *record = twin_record_hold(program, TWIN_RECORD_PROGRAM);
    const twin_build *build = twin_program_build_for(record, NULL);
    twin_record_drop(record);
    return build && build->is_unbuilt ? build : NULL;
}

static const twin_kernel_outline *outlines_of(const twin_build *build, size_t *count)
{
    *count = build->outlines.length / sizeof(twin_kernel_outline);
    return (const void *)build->outlines.data;
}

static const twin_kernel_outline *find_outline(const twin_build *build, const char *name)
{
    size_t count = 0;
    const twin_kernel_outline *outlines = outlines_of(build, &count);
    for (size_t i = 0; name && i < count; i++) {
        if (strcmp(outlines[i].name, name) == 0) {
            return &outlines[i];
        }
    }
    return NULL;
}

/* NULL for a kernel of the driver's. */
static twin_kernel_record *stand_in_of(cl_kernel handle)
{
    twin_kernel_record *record = twin_record_hold(handle, TWIN_RECORD_KERNEL);
    bool is_stand_in = record && record->is_stand_in;
    twin_record_drop(record);
    return is_stand_in ? (twin_kernel_record *)handle : NULL;
}

static cl_program program_of(const twin_kernel_record *kernel)
{
    return (cl_program)kernel->record.parent->handle;
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *code)
{
    const twin_build *build = unbuilt(program);
    if (!build) {
        return usual.clCreateKernel(program, name, code);
    }
    const twin_kernel_outline *outline = find_outline(build, name);
    twin_kernel_record *kernel =
        outline ? twin_kernel_record_create(NULL, program, name, outline->param_count) : NULL;
    if (kernel) {
        twin_layer.below->clRetainProgram(program);
    }
    if (code) {
        *code = kernel ? CL_SUCCESS : outline ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_KERNEL_NAME;
    }
    return (cl_kernel)kernel;
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *handles,
                                         cl_uint *count_ret)
{
    const twin_build *build = unbuilt(program);
    if (!build) {
        return usual.clCreateKernelsInProgram(program, room, handles, count_ret);
    }
    size_t count = 0;
    const twin_kernel_outline *outlines = outlines_of(build, &count);
    cl_int code = handles && room < count ? CL_INVALID_VALUE : CL_SUCCESS;
    for (size_t i = 0; handles && i < count && code == CL_SUCCESS; i++) {
        handles[i] = create_kernel(program, outlines[i].name, &code);
    }
    if (count_ret) {
        *count_ret = (cl_uint)count;
    }
    return code;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel handle, cl_int *code)
{
    const twin_kernel_record *source = stand_in_of(handle);
    if (!source) {
        return usual.clCloneKernel(handle, code);
    }
    cl_kernel clone = create_kernel(program_of(source), source->name, code);
    if (clone) {
        twin_kernel_record_copy((twin_kernel_record *)clone, source);
    }
    return clone;
}

static cl_int CL_API_CALL retain_kernel(cl_kernel handle)
{
    const twin_kernel_record *kernel = stand_in_of(handle);
    if (!kernel) {
        return usual.clRetainKernel(handle);
    }
    twin_record_hold(handle, TWIN_RECORD_KERNEL);
    return twin_layer.below->clRetainProgram(program_of(kernel));
}

static cl_int CL_API_CALL release_kernel(cl_kernel handle)
{
    const twin_kernel_record *kernel = stand_in_of(handle);
    if (!kernel) {
        return usual.clReleaseKernel(handle);
    }
    cl_program program = program_of(kernel);
    twin_record_release(handle, TWIN_RECORD_KERNEL);
    return twin_layer.below->clReleaseProgram(program);
}

static cl_int CL_API_CALL get_kernel_info(cl_kernel handle, cl_kernel_info name, size_t size,
                                          void *value, size_t *size_ret)
{
    const twin_kernel_record *kernel = stand_in_of(handle);
    if (!kernel) {
        return twin_layer.below->clGetKernelInfo(handle, name, size, value, size_ret);
    }
    if (name == CL_KERNEL_CONTEXT) {
        return usual.clGetProgramInfo(program_of(kernel), CL_PROGRAM_CONTEXT, size, value,
                                      size_ret);
    }
    const twin_info_query query = {name, size, value, size_ret};
    const twin_info_answer answers[] = {
        {CL_KERNEL_FUNCTION_NAME, TWIN_AS_TEXT(kernel->name)},
        {CL_KERNEL_NUM_ARGS, TWIN_AS(cl_uint, kernel->arg_count)},
        {CL_KERNEL_REFERENCE_COUNT, TWIN_AS(cl_uint, kernel->record.references)},
        {CL_KERNEL_PROGRAM, TWIN_AS(void *, program_of(kernel))},
        {CL_KERNEL_ATTRIBUTES, TWIN_AS_TEXT("")},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static cl_int CL_API_CALL get_group_info(cl_kernel handle, cl_device_id device,
                                         cl_kernel_work_group_info name, size_t size, void *value,
                                         size_t *size_ret)
{
    const cl_icd_dispatch *below = twin_layer.below;
    const twin_kernel_record *kernel = stand_in_of(handle);
    if (!kernel) {
        return below->clGetKernelWorkGroupInfo(handle, device, name, size, value, size_ret);
    }
    if (name == CL_KERNEL_WORK_GROUP_SIZE) {
        return below->clGetDeviceInfo(device ? device : first_device(program_of(kernel)),
                                      CL_DEVICE_MAX_WORK_GROUP_SIZE, size, value, size_ret);
    }
    const twin_kernel_outline *outline = find_outline(unbuilt(program_of(kernel)), kernel->name);
    const twin_info_query query = {name, size, value, size_ret};
    const twin_info_answer answers[] = {
        {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, TWIN_AS(size_t, 1)},
        {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, outline->required_local, sizeof(size_t[3])},
        {CL_KERNEL_LOCAL_MEM_SIZE, TWIN_AS(cl_ulong, outline->local_bytes)},
        {CL_KERNEL_PRIVATE_MEM_SIZE, TWIN_AS(cl_ulong, outline->private_bytes)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static cl_int CL_API_CALL get_argument_info(cl_kernel handle, cl_uint index,
                                            cl_kernel_arg_info name, size_t size, void *value,
                                            size_t *size_ret)
{
    return stand_in_of(handle)
               ? CL_KERNEL_ARG_INFO_NOT_AVAILABLE
               : twin_layer.below->clGetKernelArgInfo(handle, index, name, size, value, size_ret);
}

static cl_int CL_API_CALL get_sub_group_info(cl_kernel handle, cl_device_id device,
                                             cl_kernel_sub_group_info name, size_t input_size,
                                             const void *input, size_t size, void *value,
                                             size_t *size_ret)
{
    return stand_in_of(handle)
               ? CL_INVALID_OPERATION
               : twin_layer.below->clGetKernelSubGroupInfo(handle, device, name, input_size, input,
                                                           size, value, size_ret);
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
                                         cl_program_build_info name, size_t size, void *value,
                                         size_t *size_ret)
{
    const twin_info_query query = {name, size, value, size_ret};
    if (name == CL_PROGRAM_BUILD_STATUS && unbuilt(program)) {
        return twin_info_reply(query, TWIN_AS(cl_build_status, CL_BUILD_SUCCESS));
    }
    if (name == CL_PROGRAM_BUILD_LOG && unbuilt(program)) {
        return twin_info_reply(query, TWIN_AS_TEXT(""));
    }
    return twin_layer.below->clGetProgramBuildInfo(program, device, name, size, value, size_ret);
}

/* Such a program has no binaries, which OpenCL shows as sizes of 0. */
static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name, size_t size,
                                           void *value, size_t *size_ret)
{
    const twin_info_query query = {name, size, value, size_ret};
    const twin_build *build = unbuilt(program);
    size_t count = 0;
    const twin_kernel_outline *outlines = build ? outlines_of(build, &count) : NULL;
    if (build && name == CL_PROGRAM_NUM_KERNELS) {
        return twin_info_reply(query, &count, sizeof count);
    }
    if (build && name == CL_PROGRAM_KERNEL_NAMES) {
        twin_text names = {0};
        for (size_t i = 0; i < count; i++) {
            twin_text_format(&names, "%s%s", i ? ";" : "", outlines[i].name);
        }
        cl_int code = twin_info_reply(query, twin_text_string(&names), names.length + 1);
        twin_text_release(&names);
        return code;
    }
    if (build && (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES)) {
        if (value && name == CL_PROGRAM_BINARY_SIZES) {
            memset(value, 0, size);
        }
        return usual.clGetProgramInfo(program, CL_PROGRAM_DEVICES, 0, NULL,
                                      size_ret ? size_ret : &count);
    }
    return usual.clGetProgramInfo(program, name, size, value, size_ret);
}

void twin_layer_hook_stand_ins(cl_icd_dispatch *table)
{
    usual = *table;
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clCloneKernel = clone_kernel;
    table->clRetainKernel = retain_kernel;
    table->clReleaseKernel = release_kernel;
    table->clGetKernelInfo = get_kernel_info;
    table->clGetKernelWorkGroupInfo = get_group_info;
    table->clGetKernelArgInfo = get_argument_info;
    table->clGetKernelSubGroupInfo = get_sub_group_info;
    table->clGetProgramBuildInfo = get_build_info;
    table->clGetProgramInfo = get_program_info;
}
