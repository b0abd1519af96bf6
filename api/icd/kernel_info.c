/* Questions about kernels: themselves, their arguments, their work-groups and their sub-groups. */
#include "api/icd/guard/guard.h"

/* The real driver, if it alone knows the kernel; else NULL. */
static const twin_real_device *real_owner(cl_kernel kernel)
{
    return twin_icd_program_is_foreign(kernel->program) ? kernel->object.context->guard->real
                                                        : NULL;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(kernel, TWIN_ICD_KERNEL)) {
        return CL_INVALID_KERNEL;
    }
    const twin_signature *signature = kernel->signature;
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_KERNEL_FUNCTION_NAME, TWIN_AS_TEXT(signature->name)},
        {CL_KERNEL_NUM_ARGS, TWIN_AS(cl_uint, signature->param_count)},
        {CL_KERNEL_REFERENCE_COUNT, TWIN_AS(cl_uint, kernel->object.references)},
        {CL_KERNEL_CONTEXT, TWIN_AS(void *, kernel->object.context)},
        {CL_KERNEL_PROGRAM, TWIN_AS(void *, kernel->program)},
        {CL_KERNEL_ATTRIBUTES, TWIN_AS_TEXT(signature->attributes ? signature->attributes : "")},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static cl_kernel_arg_address_qualifier address_qualifier(const twin_param *param)
{
    switch (param->kind) {
    case TWIN_PARAM_BUFFER:
        return param->space == TWIN_SPACE_CONSTANT ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                   : CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case TWIN_PARAM_IMAGE:
        return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case TWIN_PARAM_LOCAL:
        return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

static cl_kernel_arg_access_qualifier access_qualifier(const twin_param *param)
{
    static const cl_kernel_arg_access_qualifier qualifiers[] = {
        [TWIN_ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
        [TWIN_ACCESS_READ] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        [TWIN_ACCESS_WRITE] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        [TWIN_ACCESS_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
    };
    return qualifiers[param->kind == TWIN_PARAM_IMAGE ? param->access : TWIN_ACCESS_NONE];
}

/* Only pointers have any, and `constant` counts as const. */
static cl_kernel_arg_type_qualifier type_qualifier(const twin_param *param)
{
    if (param->kind != TWIN_PARAM_BUFFER && param->kind != TWIN_PARAM_LOCAL) {
        return CL_KERNEL_ARG_TYPE_NONE;
    }
    return (param->is_const || param->space == TWIN_SPACE_CONSTANT ? CL_KERNEL_ARG_TYPE_CONST
                                                                   : 0U) |
           (param->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0U) |
           (param->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0U);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(kernel, TWIN_ICD_KERNEL)) {
        return CL_INVALID_KERNEL;
    }
    if (arg_indx >= kernel->signature->param_count) {
        return CL_INVALID_ARG_INDEX;
    }
    const twin_real_device *real = real_owner(kernel);
    if (real) {
        return real->cl->clGetKernelArgInfo(kernel->entry->real, arg_indx, param_name,
                                            param_value_size, param_value, param_value_size_ret);
    }
    if (!kernel->program->has_arg_info) {
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    }
    const twin_param *param = &kernel->signature->params[arg_indx];
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_KERNEL_ARG_ADDRESS_QUALIFIER, TWIN_AS(cl_uint, address_qualifier(param))},
        {CL_KERNEL_ARG_ACCESS_QUALIFIER, TWIN_AS(cl_uint, access_qualifier(param))},
        {CL_KERNEL_ARG_TYPE_NAME, TWIN_AS_TEXT(param->type_name)},
        {CL_KERNEL_ARG_TYPE_QUALIFIER, TWIN_AS(cl_ulong, type_qualifier(param))},
        {CL_KERNEL_ARG_NAME, TWIN_AS_TEXT(param->name)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

/* With only one device, NULL names it too. */
static cl_int check_kernel_on(cl_kernel kernel, cl_device_id device)
{
    if (!twin_icd_is(kernel, TWIN_ICD_KERNEL)) {
        return CL_INVALID_KERNEL;
    }
    cl_context context = kernel->object.context;
    bool is_named = device ? twin_icd_context_has(context, device) : context->device_count == 1;
    return is_named ? CL_SUCCESS : CL_INVALID_DEVICE;
}

static uint64_t group_limit(cl_kernel kernel)
{
    return kernel->object.context->guard ? twin_guard_group_limit(kernel)
                                         : kernel->limits.max_group_size;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    cl_int code = check_kernel_on(kernel, device);
    if (code != CL_SUCCESS) {
        return code;
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_real_device *real = real_owner(kernel);
    if (real) {
        return real->cl->clGetKernelWorkGroupInfo(kernel->entry->real, real->id, param_name,
                                                  param_value_size, param_value,
                                                  param_value_size_ret);
    }
    if (param_name == CL_KERNEL_WORK_GROUP_SIZE) {
        return twin_info_reply(query, TWIN_AS(size_t, group_limit(kernel)));
    }
    const twin_info_answer answers[] = {
        {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, kernel->signature->required_local, sizeof(size_t[3])},
        {CL_KERNEL_LOCAL_MEM_SIZE, TWIN_AS(cl_ulong, twin_icd_kernel_local_bytes(kernel))},
        {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
         TWIN_AS(size_t, twin_icd_group_multiple(kernel->object.context->device))},
        {CL_KERNEL_PRIVATE_MEM_SIZE, TWIN_AS(cl_ulong, kernel->limits.private_bytes)},
        {CL_KERNEL_SPILL_MEM_SIZE_INTEL, TWIN_AS(cl_ulong, 0)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

/* The dimensions of a local size that takes `bytes`; 0 if none does. */
static size_t dimensions_in(size_t bytes)
{
    return bytes % sizeof(size_t) == 0 && bytes <= 3 * sizeof(size_t) ? bytes / sizeof(size_t) : 0;
}

static size_t sub_groups_in(cl_kernel kernel, uint64_t items)
{
    size_t lanes = kernel->facts->sub_group_size;
    return (items + lanes - 1) / lanes;
}

static cl_int reply_for_local_size(twin_info_query query, cl_kernel kernel, const size_t *local,
                                   size_t bytes)
{
    if (!local || !dimensions_in(bytes)) {
        return CL_INVALID_VALUE;
    }
    size_t items = 1;
    for (size_t i = 0; i < dimensions_in(bytes); i++) {
        items *= local[i];
    }
    size_t answer = query.name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE
                        ? sub_groups_in(kernel, items)
                        : kernel->facts->sub_group_size;
    return twin_info_reply(query, &answer, sizeof answer);
}

/* The answer is zeros where no local size has that many. */
static cl_int reply_for_count(twin_info_query query, cl_kernel kernel, const size_t *count,
                              size_t bytes)
{
    size_t dimensions = query.value ? dimensions_in(query.capacity) : 3;
    if (!count || bytes != sizeof *count || !dimensions) {
        return CL_INVALID_VALUE;
    }
    const uint64_t *required = kernel->signature->required_local;
    size_t lanes = kernel->facts->sub_group_size;
    size_t local[3] = {0, 0, 0};
    if (required[0]) {
        if (sub_groups_in(kernel, required[0] * required[1] * required[2]) == *count) {
            local[0] = required[0];
            local[1] = required[1];
            local[2] = required[2];
        }
    } else if (*count > 0 && *count <= group_limit(kernel) / lanes &&
               *count * lanes <= twin_icd_profile(kernel->object.context)->max_group_dims[0]) {
        local[0] = *count * lanes;
        local[1] = 1;
        local[2] = 1;
    }
    return twin_info_reply(query, local, dimensions * sizeof local[0]);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param_name, size_t input_value_size,
                               const void *input_value, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    cl_int code = check_kernel_on(kernel, device);
    if (code != CL_SUCCESS) {
        return code;
    }
    if (!twin_icd_profile(kernel->object.context)->sub_group_size) {
        return CL_INVALID_OPERATION;
    }
    const twin_real_device *real = real_owner(kernel);
    if (real) {
        return real->cl->clGetKernelSubGroupInfo(kernel->entry->real, real->id, param_name,
                                                 input_value_size, input_value, param_value_size,
                                                 param_value, param_value_size_ret);
    }
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply_for_local_size(query, kernel, input_value, input_value_size);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return reply_for_count(query, kernel, input_value, input_value_size);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return twin_info_reply(query, TWIN_AS(size_t, sub_groups_in(kernel, group_limit(kernel))));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return twin_info_reply(query, TWIN_AS(size_t, 0));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return twin_info_reply(query, TWIN_AS(size_t, kernel->signature->required_sub_group));
    default:
        return CL_INVALID_VALUE;
    }
}
