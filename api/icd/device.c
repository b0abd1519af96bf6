/* A device's answers to clGetDeviceInfo, which come from its profile. */
#include "api/icd/platform.h"

#include "opencl/device.h"

#include <stdio.h>

/* The queries of cl_ext_float_atomics, which older Khronos headers lack. */
enum {
    SINGLE_FP_ATOMIC_CAPABILITIES = 0x4231,
    DOUBLE_FP_ATOMIC_CAPABILITIES = 0x4232,
    HALF_FP_ATOMIC_CAPABILITIES = 0x4233,
    GLOBAL_FP_ATOMIC_ADD = 1 << 1,
    GLOBAL_FP_ATOMIC_MIN_MAX = 1 << 2,
    LOCAL_FP_ATOMIC_ADD = 1 << 17,
    LOCAL_FP_ATOMIC_MIN_MAX = 1 << 18
};

enum {
    IEEE_BASICS = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST,
    IEEE_FULL = IEEE_BASICS | CL_FP_DENORM | CL_FP_FMA | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF
};

static const twin_info_answer fixed_answers[] = {
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, TWIN_AS(cl_uint, 3)},
    {CL_DEVICE_MAX_CLOCK_FREQUENCY, TWIN_AS(cl_uint, 1000)},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, TWIN_AS(cl_uint, sizeof(cl_long16))},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, TWIN_AS(cl_uint, CL_READ_WRITE_CACHE)},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, TWIN_AS(cl_uint, 64)},
    {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, TWIN_AS(cl_ulong, 1 << 20)},
    {CL_DEVICE_MAX_CONSTANT_ARGS, TWIN_AS(cl_uint, 64)},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, TWIN_AS(cl_uint, CL_FALSE)},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, TWIN_AS(size_t, 1)},
    {CL_DEVICE_ENDIAN_LITTLE, TWIN_AS(cl_uint, CL_TRUE)},
    {CL_DEVICE_AVAILABLE, TWIN_AS(cl_uint, CL_TRUE)},
    {CL_DEVICE_COMPILER_AVAILABLE, TWIN_AS(cl_uint, CL_TRUE)},
    {CL_DEVICE_LINKER_AVAILABLE, TWIN_AS(cl_uint, CL_TRUE)},
    {CL_DEVICE_EXECUTION_CAPABILITIES, TWIN_AS(cl_ulong, CL_EXEC_KERNEL)},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
     TWIN_AS(cl_ulong, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, TWIN_AS(size_t, 1 << 20)},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, TWIN_AS(cl_uint, CL_TRUE)},
    {CL_DEVICE_REFERENCE_COUNT, TWIN_AS(cl_uint, 1)},
    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, TWIN_AS(cl_uint, 0)},

    /* What the device lacks. */
    {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_PARTITION_PROPERTIES, TWIN_AS(size_t, 0)},
    {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, TWIN_AS(cl_ulong, 0)},
    {CL_DEVICE_PARTITION_TYPE, TWIN_AS(size_t, 0)},
    {CL_DEVICE_PARENT_DEVICE, TWIN_AS(size_t, 0)},
    {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_SVM_CAPABILITIES, TWIN_AS(cl_ulong, 0)},
    {CL_DEVICE_PIPE_SUPPORT, TWIN_AS(cl_uint, CL_FALSE)},
    {CL_DEVICE_MAX_PIPE_ARGS, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_PIPE_MAX_PACKET_SIZE, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, TWIN_AS(cl_ulong, 0)},
    {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, TWIN_AS(cl_ulong, 0)},
    {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_MAX_ON_DEVICE_QUEUES, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_MAX_ON_DEVICE_EVENTS, TWIN_AS(cl_uint, 0)},
    {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, TWIN_AS(cl_uint, CL_FALSE)},
    {CL_DEVICE_ILS_WITH_VERSION, NULL, 0},
    {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, NULL, 0},
    {CL_DEVICE_IL_VERSION, "", 1},
    {CL_DEVICE_BUILT_IN_KERNELS, "", 1},
};

/* `value` if the profile has that extension or feature, else 0. */
static uint64_t with(const twin_profile *p, const char *name, uint64_t value)
{
    return twin_profile_has(p, name) ? value : 0;
}

static cl_version numeric_version(uint32_t version)
{
    return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
}

static cl_int answer_limit(twin_info_query query, const twin_profile *p)
{
    static const cl_device_type types[] = {
        [TWIN_DEVICE_CPU] = CL_DEVICE_TYPE_CPU,
        [TWIN_DEVICE_GPU] = CL_DEVICE_TYPE_GPU,
        [TWIN_DEVICE_ACCELERATOR] = CL_DEVICE_TYPE_ACCELERATOR,
    };
    uint32_t lanes = p->sub_group_size;
    uint64_t sub_groups = lanes ? (p->max_group_size + lanes - 1) / lanes : 0;
    const twin_info_answer answers[] = {
        {CL_DEVICE_TYPE, TWIN_AS(cl_ulong, types[p->type])},
        {CL_DEVICE_VENDOR_ID, TWIN_AS(cl_uint, p->vendor_id)},
        {CL_DEVICE_NUMERIC_VERSION, TWIN_AS(cl_uint, numeric_version(p->opencl_version))},
        {CL_DEVICE_MAX_COMPUTE_UNITS, TWIN_AS(cl_uint, p->compute_units)},
        {CL_DEVICE_ADDRESS_BITS, TWIN_AS(cl_uint, p->address_bits)},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, TWIN_AS(size_t, p->max_group_size)},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, p->max_group_dims, sizeof(size_t[3])},
        {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, TWIN_AS(size_t, lanes ? lanes : 1)},
        {CL_DEVICE_MAX_NUM_SUB_GROUPS, TWIN_AS(cl_uint, sub_groups)},
        {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, TWIN_AS(cl_uint, p->non_uniform_groups)},
        {CL_DEVICE_GLOBAL_MEM_SIZE, TWIN_AS(cl_ulong, p->global_bytes)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, TWIN_AS(cl_ulong, p->max_alloc_bytes)},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, TWIN_AS(cl_ulong, p->constant_bytes)},
        {CL_DEVICE_LOCAL_MEM_SIZE, TWIN_AS(cl_ulong, p->local_bytes)},
        {CL_DEVICE_LOCAL_MEM_TYPE,
         TWIN_AS(cl_uint, p->type == TWIN_DEVICE_CPU ? CL_GLOBAL : CL_LOCAL)},
        {CL_DEVICE_HOST_UNIFIED_MEMORY,
         TWIN_AS(cl_uint, p->type == TWIN_DEVICE_CPU || p->embedded)},
        {CL_DEVICE_MAX_PARAMETER_SIZE, TWIN_AS(size_t, p->parameter_bytes)},
        {CL_DEVICE_MEM_BASE_ADDR_ALIGN, TWIN_AS(cl_uint, (uint64_t)p->base_align_bytes * 8)},

        {CL_DEVICE_IMAGE_SUPPORT, TWIN_AS(cl_uint, p->images)},
        {CL_DEVICE_MAX_SAMPLERS, TWIN_AS(cl_uint, p->images ? 16 : 0)},
        {CL_DEVICE_MAX_READ_IMAGE_ARGS, TWIN_AS(cl_uint, p->images ? 128 : 0)},
        {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, TWIN_AS(cl_uint, p->images ? 64 : 0)},
        {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
         TWIN_AS(cl_uint, with(p, "__opencl_c_read_write_images", 64))},
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, TWIN_AS(size_t, p->images ? p->max_image2d[0] : 0)},
        {CL_DEVICE_IMAGE2D_MAX_HEIGHT, TWIN_AS(size_t, p->images ? p->max_image2d[1] : 0)},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, TWIN_AS(size_t, p->images ? p->max_image3d[0] : 0)},
        {CL_DEVICE_IMAGE3D_MAX_HEIGHT, TWIN_AS(size_t, p->images ? p->max_image3d[1] : 0)},
        {CL_DEVICE_IMAGE3D_MAX_DEPTH, TWIN_AS(size_t, p->images ? p->max_image3d[2] : 0)},
        {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, TWIN_AS(size_t, p->images ? p->max_image_layers : 0)},
        {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, TWIN_AS(size_t, p->images ? p->max_image_buffer : 0)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static uint64_t width(const twin_profile *p, unsigned component_bytes)
{
    uint64_t components = p->preferred_vector_bytes / component_bytes;
    if (components > 16) {
        return 16;
    }
    return components ? components : 1;
}

static cl_int answer_arithmetic(twin_info_query query, const twin_profile *p)
{
    uint64_t single = IEEE_BASICS | (p->float_subnormals ? CL_FP_DENORM : 0) |
                      (p->fused_multiply_add ? CL_FP_FMA : 0) |
                      (p->exact_divide_sqrt ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0);
    uint64_t half = IEEE_BASICS | (p->flushes_halves ? 0 : CL_FP_DENORM);
    uint64_t half_width = with(p, "cl_khr_fp16", width(p, 2));
    uint64_t double_width = with(p, "cl_khr_fp64", width(p, 8));
    const twin_info_answer answers[] = {
        {CL_DEVICE_SINGLE_FP_CONFIG, TWIN_AS(cl_ulong, single)},
        {CL_DEVICE_DOUBLE_FP_CONFIG, TWIN_AS(cl_ulong, with(p, "cl_khr_fp64", IEEE_FULL))},
        {CL_DEVICE_HALF_FP_CONFIG, TWIN_AS(cl_ulong, with(p, "cl_khr_fp16", half))},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, TWIN_AS(cl_uint, width(p, 1))},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, TWIN_AS(cl_uint, width(p, 2))},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, TWIN_AS(cl_uint, width(p, 4))},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, TWIN_AS(cl_uint, width(p, 8))},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, TWIN_AS(cl_uint, half_width)},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, TWIN_AS(cl_uint, width(p, 4))},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, TWIN_AS(cl_uint, double_width)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, TWIN_AS(cl_uint, width(p, 1))},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, TWIN_AS(cl_uint, width(p, 2))},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, TWIN_AS(cl_uint, width(p, 4))},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, TWIN_AS(cl_uint, width(p, 8))},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, TWIN_AS(cl_uint, half_width)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, TWIN_AS(cl_uint, width(p, 4))},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, TWIN_AS(cl_uint, double_width)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static uint64_t atomic_capabilities(const twin_profile *p)
{
    return CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
           with(p, "__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
           with(p, "__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
           with(p, "__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
           with(p, "__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
}

static uint64_t float_atomics(const twin_profile *p, unsigned bits)
{
    static const struct {
        const char *name;
        uint64_t bit;
    } kinds[] = {
        {"global_atomic_add", GLOBAL_FP_ATOMIC_ADD},
        {"global_atomic_min_max", GLOBAL_FP_ATOMIC_MIN_MAX},
        {"local_atomic_add", LOCAL_FP_ATOMIC_ADD},
        {"local_atomic_min_max", LOCAL_FP_ATOMIC_MIN_MAX},
    };
    uint64_t capabilities = 0;
    for (size_t i = 0; i < TWIN_COUNT(kinds); i++) {
        char feature[CL_NAME_VERSION_MAX_NAME_SIZE];
        snprintf(feature, sizeof feature, "__opencl_c_ext_fp%u_%s", bits, kinds[i].name);
        capabilities |= with(p, feature, kinds[i].bit);
    }
    return capabilities;
}

static cl_int answer_feature(twin_info_query query, const twin_profile *p)
{
    static const size_t sub_group_sizes[] = {1, 2, 4, 8, 16, 32, 64, 128};
    static const cl_device_integer_dot_product_acceleration_properties_khr not_accelerated = {0};
    uint64_t fences =
        atomic_capabilities(p) | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
    uint64_t variable_bytes = with(p, "__opencl_c_program_scope_global_variables", 1 << 20);
    bool has_atomics = twin_profile_has(p, "cl_ext_float_atomics");
    bool has_dot = twin_profile_has(p, "cl_khr_integer_dot_product");
    bool has_sizes = twin_profile_has(p, "cl_intel_required_subgroup_size");
    const twin_info_answer answers[] = {
        {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, TWIN_AS(cl_ulong, atomic_capabilities(p))},
        {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, TWIN_AS(cl_ulong, fences)},
        {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, TWIN_AS(size_t, variable_bytes)},
        {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, TWIN_AS(size_t, variable_bytes)},
        {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT,
         TWIN_AS(cl_uint, twin_profile_has(p, "__opencl_c_generic_address_space"))},
        {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
         TWIN_AS(cl_uint, twin_profile_has(p, "__opencl_c_work_group_collective_functions"))},

        /* An extension's queries are invalid without it. */
        {has_atomics ? HALF_FP_ATOMIC_CAPABILITIES : 0, TWIN_AS(cl_ulong, float_atomics(p, 16))},
        {has_atomics ? SINGLE_FP_ATOMIC_CAPABILITIES : 0, TWIN_AS(cl_ulong, float_atomics(p, 32))},
        {has_atomics ? DOUBLE_FP_ATOMIC_CAPABILITIES : 0, TWIN_AS(cl_ulong, float_atomics(p, 64))},
        {has_dot ? CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR : 0,
         TWIN_AS(cl_ulong, CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                               CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR)},
        {has_dot ? CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR : 0,
         &not_accelerated, sizeof not_accelerated},
        {has_dot ? CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR : 0,
         &not_accelerated, sizeof not_accelerated},
        {has_sizes ? CL_DEVICE_SUB_GROUP_SIZES_INTEL : 0, sub_group_sizes, sizeof sub_group_sizes},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static cl_int answer_name(twin_info_query query, const twin_profile *p)
{
    /* OpenCL C 3.0 leaves out what 2.0 requires, so such a device names 1.2 and lists no 2.0. */
    static const uint32_t known[] = {100, 110, 120, 300, 310};
    uint32_t named = p->c_version >= 300 ? 120 : p->c_version;
    char c_version[64];
    snprintf(c_version, sizeof c_version, "OpenCL C %u.%u cltwin", named / 100, named / 10 % 10);
    cl_name_version versions[TWIN_COUNT(known) + 1];
    size_t count = 0;
    for (; count < TWIN_COUNT(known) && known[count] < p->c_version; count++) {
        versions[count] = (cl_name_version){numeric_version(known[count]), "OpenCL C"};
    }
    versions[count++] = (cl_name_version){numeric_version(p->c_version), "OpenCL C"};
    const twin_info_answer answers[] = {
        {CL_DEVICE_NAME, TWIN_AS_TEXT(p->name)},
        {CL_DEVICE_VENDOR, TWIN_AS_TEXT(p->vendor)},
        {CL_DEVICE_VERSION, TWIN_AS_TEXT(p->version)},
        {CL_DRIVER_VERSION, TWIN_AS_TEXT(p->driver_version)},
        {CL_DEVICE_PROFILE, TWIN_AS_TEXT(p->embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE")},
        {CL_DEVICE_OPENCL_C_VERSION, TWIN_AS_TEXT(c_version)},
        {CL_DEVICE_OPENCL_C_ALL_VERSIONS, versions, count * sizeof *versions},
        {CL_DEVICE_EXTENSIONS, TWIN_AS_TEXT(p->extensions)},
        /* None, in the required form. */
        {CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, TWIN_AS_TEXT("v0000-01-01-00")},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

static cl_version version_of(const char *name)
{
    if (strncmp(name, "__opencl_c_", strlen("__opencl_c_")) == 0) {
        return CL_MAKE_VERSION(3, 0, 0);
    }
    /* Version 2 of this extension added the acceleration queries, which the device answers. */
    bool second = strcmp(name, "cl_khr_integer_dot_product") == 0;
    return second ? CL_MAKE_VERSION(2, 0, 0) : CL_MAKE_VERSION(1, 0, 0);
}

/* Answers with a cl_name_version for each word of `names`. */
static cl_int reply_versioned(twin_info_query query, const char *names)
{
    twin_text list = {0};
    while (*names) {
        size_t length = strcspn(names, " ");
        cl_name_version entry = {0};
        snprintf(entry.name, sizeof entry.name, "%.*s", (int)length, names);
        entry.version = version_of(entry.name);
        twin_text_append(&list, &entry, sizeof entry);
        names += length + strspn(names + length, " ");
    }
    cl_int code =
        list.failed ? CL_OUT_OF_HOST_MEMORY : twin_info_reply(query, list.data, list.length);
    twin_text_release(&list);
    return code;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is(device, TWIN_ICD_DEVICE)) {
        return CL_INVALID_DEVICE;
    }
    const twin_profile *p = &device->profile;
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    for (size_t i = 0; device->real && i < device->real->answer_count; i++) {
        const twin_device_answer *answer = &device->real->answers[i];
        if (answer->name == param_name) {
            return twin_info_reply(query, answer->bytes, answer->size);
        }
    }
    if (param_name == CL_DEVICE_PLATFORM) {
        return twin_info_reply(query, TWIN_AS(void *, device->platform->handle));
    }
    if (param_name == CL_DEVICE_EXTENSIONS_WITH_VERSION) {
        return reply_versioned(query, p->extensions);
    }
    if (param_name == CL_DEVICE_OPENCL_C_FEATURES) {
        return reply_versioned(query, p->features);
    }
    cl_int code = twin_info_look_up(query, fixed_answers, TWIN_COUNT(fixed_answers));
    code = code == CL_SUCCESS ? code : answer_name(query, p);
    code = code == CL_SUCCESS ? code : answer_limit(query, p);
    code = code == CL_SUCCESS ? code : answer_arithmetic(query, p);
    return code == CL_SUCCESS ? code : answer_feature(query, p);
}

size_t twin_icd_group_multiple(cl_device_id device)
{
    size_t multiple = 1;
    clGetDeviceInfo(device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof multiple,
                    &multiple, NULL);
    return multiple;
}

cl_int clRetainDevice(cl_device_id device)
{
    return twin_icd_is(device, TWIN_ICD_DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

/* A root device's count never changes. */
cl_int clReleaseDevice(cl_device_id device)
{
    return clRetainDevice(device);
}
