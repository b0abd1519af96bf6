/* The device: its answers to clGetDeviceInfo, which come from the profile. */
#include "api/icd/platform.h"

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

/* An answer that is one number, of `size` bytes. */
typedef struct number {
    cl_device_info name;
    size_t size;
    uint64_t value;
} number;

#define UINT(name, value)                                                                          \
    {                                                                                              \
        name, sizeof(cl_uint), value                                                               \
    }
#define ULONG(name, value)                                                                         \
    {                                                                                              \
        name, sizeof(cl_ulong), value                                                              \
    }
#define SIZE(name, value)                                                                          \
    {                                                                                              \
        name, sizeof(size_t), value                                                                \
    }

static const number fixed_numbers[] = {
    UINT(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3),
    UINT(CL_DEVICE_MAX_CLOCK_FREQUENCY, 1000),
    UINT(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, sizeof(cl_long16)),
    UINT(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE),
    UINT(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 64),
    ULONG(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 1 << 20),
    UINT(CL_DEVICE_MAX_CONSTANT_ARGS, 64),
    UINT(CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE),
    SIZE(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1),
    UINT(CL_DEVICE_ENDIAN_LITTLE, CL_TRUE),
    UINT(CL_DEVICE_AVAILABLE, CL_TRUE),
    UINT(CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE),
    UINT(CL_DEVICE_LINKER_AVAILABLE, CL_TRUE),
    ULONG(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
    ULONG(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
    SIZE(CL_DEVICE_PRINTF_BUFFER_SIZE, 1 << 20),
    UINT(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE),
    UINT(CL_DEVICE_REFERENCE_COUNT, 1),
    UINT(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0),
    UINT(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
    UINT(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0),

    /* What the device lacks. */
    UINT(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0),
    SIZE(CL_DEVICE_PARTITION_PROPERTIES, 0),
    ULONG(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0),
    SIZE(CL_DEVICE_PARTITION_TYPE, 0),
    SIZE(CL_DEVICE_PARENT_DEVICE, 0),
    UINT(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 0),
    UINT(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 0),
    ULONG(CL_DEVICE_SVM_CAPABILITIES, 0),
    UINT(CL_DEVICE_PIPE_SUPPORT, CL_FALSE),
    UINT(CL_DEVICE_MAX_PIPE_ARGS, 0),
    UINT(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 0),
    UINT(CL_DEVICE_PIPE_MAX_PACKET_SIZE, 0),
    ULONG(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, 0),
    ULONG(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, 0),
    UINT(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, 0),
    UINT(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 0),
    UINT(CL_DEVICE_MAX_ON_DEVICE_QUEUES, 0),
    UINT(CL_DEVICE_MAX_ON_DEVICE_EVENTS, 0),
    UINT(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_FALSE),
    {CL_DEVICE_ILS_WITH_VERSION, 0, 0},
    {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, 0, 0},
};

/* False if the query is not in this table. */
static bool find(const number *table, size_t count, cl_device_info name, number *out)
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].name == name) {
            *out = table[i];
            return true;
        }
    }
    return false;
}

/* `value` if the profile has that extension or feature, else 0. */
static uint64_t with(const twin_profile *p, const char *name, uint64_t value)
{
    return twin_profile_has(p, name) ? value : 0;
}

static cl_version numeric_version(uint32_t version)
{
    return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
}

static bool find_limit(const twin_profile *p, cl_device_info name, number *out)
{
    static const cl_device_type types[] = {
        [TWIN_DEVICE_CPU] = CL_DEVICE_TYPE_CPU,
        [TWIN_DEVICE_GPU] = CL_DEVICE_TYPE_GPU,
        [TWIN_DEVICE_ACCELERATOR] = CL_DEVICE_TYPE_ACCELERATOR,
    };
    uint32_t lanes = p->sub_group_size;
    const number table[] = {
        ULONG(CL_DEVICE_TYPE, types[p->type]),
        UINT(CL_DEVICE_VENDOR_ID, p->vendor_id),
        UINT(CL_DEVICE_NUMERIC_VERSION, numeric_version(p->opencl_version)),
        UINT(CL_DEVICE_MAX_COMPUTE_UNITS, p->compute_units),
        UINT(CL_DEVICE_ADDRESS_BITS, p->address_bits),
        SIZE(CL_DEVICE_MAX_WORK_GROUP_SIZE, p->max_group_size),
        SIZE(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, twin_icd_group_multiple()),
        UINT(CL_DEVICE_MAX_NUM_SUB_GROUPS, lanes ? (p->max_group_size + lanes - 1) / lanes : 0),
        UINT(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, p->non_uniform_groups),
        ULONG(CL_DEVICE_GLOBAL_MEM_SIZE, p->global_bytes),
        ULONG(CL_DEVICE_MAX_MEM_ALLOC_SIZE, p->max_alloc_bytes),
        ULONG(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, p->constant_bytes),
        ULONG(CL_DEVICE_LOCAL_MEM_SIZE, p->local_bytes),
        UINT(CL_DEVICE_LOCAL_MEM_TYPE, p->type == TWIN_DEVICE_CPU ? CL_GLOBAL : CL_LOCAL),
        UINT(CL_DEVICE_HOST_UNIFIED_MEMORY, p->type == TWIN_DEVICE_CPU || p->embedded),
        SIZE(CL_DEVICE_MAX_PARAMETER_SIZE, p->parameter_bytes),
        UINT(CL_DEVICE_MEM_BASE_ADDR_ALIGN, (uint64_t)p->base_align_bytes * 8),
    };
    return find(table, TWIN_COUNT(table), name, out);
}

static bool find_image_limit(const twin_profile *p, cl_device_info name, number *out)
{
    const number table[] = {
        UINT(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE),
        UINT(CL_DEVICE_MAX_SAMPLERS, 16),
        UINT(CL_DEVICE_MAX_READ_IMAGE_ARGS, 128),
        UINT(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 64),
        UINT(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, with(p, "__opencl_c_read_write_images", 64)),
        SIZE(CL_DEVICE_IMAGE2D_MAX_WIDTH, p->max_image2d[0]),
        SIZE(CL_DEVICE_IMAGE2D_MAX_HEIGHT, p->max_image2d[1]),
        SIZE(CL_DEVICE_IMAGE3D_MAX_WIDTH, p->max_image3d[0]),
        SIZE(CL_DEVICE_IMAGE3D_MAX_HEIGHT, p->max_image3d[1]),
        SIZE(CL_DEVICE_IMAGE3D_MAX_DEPTH, p->max_image3d[2]),
        SIZE(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, p->max_image_layers),
        SIZE(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, p->max_image_buffer),
    };
    bool found = find(table, TWIN_COUNT(table), name, out);
    if (found && !p->images) {
        out->value = 0;
    }
    return found;
}

static uint64_t width(const twin_profile *p, unsigned component_bytes)
{
    uint64_t components = p->preferred_vector_bytes / component_bytes;
    if (components > 16) {
        return 16;
    }
    return components ? components : 1;
}

static bool find_arithmetic(const twin_profile *p, cl_device_info name, number *out)
{
    uint64_t single = IEEE_BASICS | (p->float_subnormals ? CL_FP_DENORM : 0) |
                      (p->fused_multiply_add ? CL_FP_FMA : 0) |
                      (p->exact_divide_sqrt ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0);
    const number table[] = {
        ULONG(CL_DEVICE_SINGLE_FP_CONFIG, single),
        ULONG(CL_DEVICE_DOUBLE_FP_CONFIG, with(p, "cl_khr_fp64", IEEE_FULL)),
        ULONG(CL_DEVICE_HALF_FP_CONFIG,
              with(p, "cl_khr_fp16", IEEE_BASICS | (p->flushes_halves ? 0 : CL_FP_DENORM))),
        UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, width(p, 1)),
        UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, width(p, 2)),
        UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, width(p, 4)),
        UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, width(p, 8)),
        UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, with(p, "cl_khr_fp16", width(p, 2))),
        UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, width(p, 4)),
        UINT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, with(p, "cl_khr_fp64", width(p, 8))),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, width(p, 1)),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, width(p, 2)),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, width(p, 4)),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, width(p, 8)),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, with(p, "cl_khr_fp16", width(p, 2))),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, width(p, 4)),
        UINT(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, with(p, "cl_khr_fp64", width(p, 8))),
    };
    return find(table, TWIN_COUNT(table), name, out);
}

static uint64_t atomic_capabilities(const twin_profile *p)
{
    return CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
           with(p, "__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
           with(p, "__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
           with(p, "__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
           with(p, "__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
}

static bool find_feature(const twin_profile *p, cl_device_info name, number *out)
{
    uint64_t variable_bytes = with(p, "__opencl_c_program_scope_global_variables", 1 << 20);
    const number table[] = {
        ULONG(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, atomic_capabilities(p)),
        ULONG(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, atomic_capabilities(p) |
                                                       CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                       CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        SIZE(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, variable_bytes),
        SIZE(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, variable_bytes),
        UINT(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT,
             with(p, "__opencl_c_generic_address_space", CL_TRUE)),
        UINT(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
             with(p, "__opencl_c_work_group_collective_functions", CL_TRUE)),
    };
    return find(table, TWIN_COUNT(table), name, out);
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

static cl_int reply_for_extension(twin_icd_reply reply, const twin_profile *p, cl_device_info name)
{
    static const size_t sub_group_sizes[] = {1, 2, 4, 8, 16, 32, 64, 128};
    static const cl_device_integer_dot_product_acceleration_properties_khr not_accelerated = {0};
    if (twin_profile_has(p, "cl_ext_float_atomics")) {
        switch (name) {
        case HALF_FP_ATOMIC_CAPABILITIES:
            return twin_icd_reply_ulong(reply, float_atomics(p, 16));
        case SINGLE_FP_ATOMIC_CAPABILITIES:
            return twin_icd_reply_ulong(reply, float_atomics(p, 32));
        case DOUBLE_FP_ATOMIC_CAPABILITIES:
            return twin_icd_reply_ulong(reply, float_atomics(p, 64));
        default:
            break;
        }
    }
    if (twin_profile_has(p, "cl_khr_integer_dot_product")) {
        switch (name) {
        case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
            return twin_icd_reply_ulong(reply,
                                        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                                            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
        case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
        case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
            return twin_icd_reply_bytes(reply, &not_accelerated, sizeof not_accelerated);
        default:
            break;
        }
    }
    if (name == CL_DEVICE_SUB_GROUP_SIZES_INTEL &&
        twin_profile_has(p, "cl_intel_required_subgroup_size")) {
        return twin_icd_reply_bytes(reply, sub_group_sizes, sizeof sub_group_sizes);
    }
    return CL_INVALID_VALUE;
}

/* OpenCL C 3.0 leaves out what 2.0 requires, so such a device names 1.2 here and lists no 2.0. */
static uint32_t compatible_c_version(const twin_profile *p)
{
    return p->c_version >= 300 ? 120 : p->c_version;
}

static cl_int reply_c_version(twin_icd_reply reply, const twin_profile *p)
{
    char text[64];
    uint32_t version = compatible_c_version(p);
    snprintf(text, sizeof text, "OpenCL C %u.%u cltwin", version / 100, version / 10 % 10);
    return twin_icd_reply_text(reply, text);
}

static cl_int reply_c_versions(twin_icd_reply reply, const twin_profile *p)
{
    static const uint32_t known[] = {100, 110, 120, 200, 300, 310};
    cl_name_version versions[TWIN_COUNT(known) + 1];
    size_t count = 0;
    for (size_t i = 0; i < TWIN_COUNT(known) && known[i] < p->c_version; i++) {
        if (known[i] != 200) {
            versions[count++] = (cl_name_version){numeric_version(known[i]), "OpenCL C"};
        }
    }
    versions[count++] = (cl_name_version){numeric_version(p->c_version), "OpenCL C"};
    return twin_icd_reply_bytes(reply, versions, count * sizeof versions[0]);
}

static cl_int reply_other(twin_icd_reply reply, const twin_profile *p, cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_NAME:
        return twin_icd_reply_text(reply, p->name);
    case CL_DEVICE_VENDOR:
        return twin_icd_reply_text(reply, p->vendor);
    case CL_DEVICE_VERSION:
        return twin_icd_reply_text(reply, p->version);
    case CL_DRIVER_VERSION:
        return twin_icd_reply_text(reply, p->driver_version);
    case CL_DEVICE_PROFILE:
        return twin_icd_reply_text(reply, p->embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_OPENCL_C_VERSION:
        return reply_c_version(reply, p);
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return reply_c_versions(reply, p);
    case CL_DEVICE_EXTENSIONS:
        return twin_icd_reply_text(reply, p->extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return twin_icd_reply_versioned(reply, p->extensions);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return twin_icd_reply_versioned(reply, p->features);
    case CL_DEVICE_BUILT_IN_KERNELS:
    case CL_DEVICE_IL_VERSION:
        return twin_icd_reply_text(reply, "");
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        return twin_icd_reply_text(reply, "v0000-01-01-00"); /* none, in the required form */
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return twin_icd_reply_sizes(reply, p->max_group_dims);
    case CL_DEVICE_PLATFORM:
        return twin_icd_reply_pointer(reply, &twin_icd_platform);
    default:
        return reply_for_extension(reply, p, name);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    if (device != &twin_icd_device) {
        return CL_INVALID_DEVICE;
    }
    const twin_profile *p = twin_icd_profile();
    twin_icd_reply reply = {param_value_size, param_value, param_value_size_ret};
    number found;
    if (find(fixed_numbers, TWIN_COUNT(fixed_numbers), param_name, &found) ||
        find_limit(p, param_name, &found) || find_image_limit(p, param_name, &found) ||
        find_arithmetic(p, param_name, &found) || find_feature(p, param_name, &found)) {
        return twin_icd_reply_bytes(reply, &found.value, found.size); /* hosts are little-endian */
    }
    return reply_other(reply, p, param_name);
}

size_t twin_icd_group_multiple(void)
{
    uint32_t lanes = twin_icd_profile()->sub_group_size;
    return lanes ? lanes : 1;
}

cl_int clRetainDevice(cl_device_id device)
{
    return device == &twin_icd_device ? CL_SUCCESS : CL_INVALID_DEVICE;
}

/* A root device's count never changes. */
cl_int clReleaseDevice(cl_device_id device)
{
    return clRetainDevice(device);
}
