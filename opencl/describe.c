/* A real device's profile, from what it reports. */
#include "opencl/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first failure of a query that every device must answer is kept, and checked once. */
typedef struct query {
    const twin_cl_device *device;
    cl_int error;
} query;

/* Returns how many bytes there were; 0 where the device does not answer. */
static size_t ask_optional(const query *q, cl_device_info name, void *out, size_t size)
{
    size_t got = 0;
    cl_int code = q->device->cl->GetDeviceInfo(q->device->id, name, size, out, &got);
    return code == CL_SUCCESS && got <= size ? got : 0;
}

static void ask(query *q, cl_device_info name, void *out, size_t size)
{
    cl_int code = q->device->cl->GetDeviceInfo(q->device->id, name, size, out, NULL);
    q->error = q->error ? q->error : code;
}

static uint32_t ask_uint(query *q, cl_device_info name)
{
    cl_uint value = 0;
    ask(q, name, &value, sizeof value);
    return value;
}

static uint32_t ask_optional_uint(const query *q, cl_device_info name)
{
    cl_uint value = 0;
    return ask_optional(q, name, &value, sizeof value) ? value : 0;
}

/* Also for size_t, which has 64 bits on the hosts that we support. */
static uint64_t ask_ulong(query *q, cl_device_info name)
{
    _Static_assert(sizeof(size_t) == sizeof(cl_ulong), "sizes have 64 bits throughout");
    cl_ulong value = 0;
    ask(q, name, &value, sizeof value);
    return value;
}

/* Drivers pad their strings with spaces at both ends. */
static void copy_trimmed(char *out, size_t size, const char *text)
{
    snprintf(out, size, "%s", text + strspn(text, " "));
    for (size_t length = strlen(out); length && out[length - 1] == ' '; length--) {
        out[length - 1] = '\0';
    }
}

static void ask_text(query *q, cl_device_info name, char *out, size_t size)
{
    char text[32768] = "";
    ask(q, name, text, sizeof text - 1);
    copy_trimmed(out, size, text);
}

static void ask_platform_text(const query *q, cl_platform_info name, char *out, size_t size)
{
    char text[1024] = "";
    q->device->cl->GetPlatformInfo(q->device->platform, name, sizeof text - 1, text, NULL);
    copy_trimmed(out, size, text);
}

/* 120 for "OpenCL 1.2 ..." and for "OpenCL C 1.2 ...". */
static uint32_t version_number(const char *text)
{
    char *end;
    unsigned long major = strtoul(text + strcspn(text, "0123456789"), &end, 10);
    unsigned long minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
    return (uint32_t)(100 * major + 10 * minor);
}

static void describe_names(query *q, twin_profile *profile)
{
    ask_text(q, CL_DEVICE_NAME, profile->name, sizeof profile->name);
    ask_text(q, CL_DEVICE_VENDOR, profile->vendor, sizeof profile->vendor);
    ask_text(q, CL_DEVICE_VERSION, profile->version, sizeof profile->version);
    ask_text(q, CL_DRIVER_VERSION, profile->driver_version, sizeof profile->driver_version);
    ask_platform_text(q, CL_PLATFORM_NAME, profile->platform, sizeof profile->platform);
    ask_platform_text(q, CL_PLATFORM_VENDOR, profile->platform_vendor,
                      sizeof profile->platform_vendor);
    profile->vendor_id = ask_uint(q, CL_DEVICE_VENDOR_ID);

    /* Oclgrind claims every type at once. */
    cl_device_type type = ask_ulong(q, CL_DEVICE_TYPE);
    profile->type = type & CL_DEVICE_TYPE_CPU   ? TWIN_DEVICE_CPU
                    : type & CL_DEVICE_TYPE_GPU ? TWIN_DEVICE_GPU
                                                : TWIN_DEVICE_ACCELERATOR;
    char text[64];
    ask_text(q, CL_DEVICE_PROFILE, text, sizeof text);
    profile->embedded = strcmp(text, "EMBEDDED_PROFILE") == 0;
}

/* An OpenCL 3.0 device may accept a later OpenCL C than its version string says. */
static void describe_opencl3(const query *q, twin_profile *profile)
{
    cl_name_version items[128];
    size_t count =
        ask_optional(q, CL_DEVICE_OPENCL_C_ALL_VERSIONS, items, sizeof items) / sizeof *items;
    for (size_t i = 0; i < count; i++) {
        uint32_t version =
            100 * CL_VERSION_MAJOR(items[i].version) + 10 * CL_VERSION_MINOR(items[i].version);
        profile->c_version = version > profile->c_version ? version : profile->c_version;
    }
    count = ask_optional(q, CL_DEVICE_OPENCL_C_FEATURES, items, sizeof items) / sizeof *items;
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(profile->features);
        snprintf(profile->features + used, sizeof profile->features - used, "%s%.*s",
                 used ? " " : "", CL_NAME_VERSION_MAX_NAME_SIZE, items[i].name);
    }
    profile->non_uniform_groups = ask_optional_uint(q, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT);
}

/* OpenCL has no query for this: a driver may choose for each kernel. Take the vendor's figure where
 * there is one, and otherwise the width of the device's vectors. */
static uint32_t usual_sub_group_size(query *q, const twin_profile *profile)
{
    if (!twin_profile_has(profile, "cl_khr_subgroups") &&
        !twin_profile_has(profile, "cl_intel_subgroups") &&
        !twin_profile_has(profile, "__opencl_c_subgroups")) {
        return 0;
    }
    uint32_t size = ask_optional_uint(q, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    size = size ? size : ask_optional_uint(q, CL_DEVICE_WARP_SIZE_NV);
    if (!size && profile->type == TWIN_DEVICE_CPU) {
        size = ask_uint(q, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    }
    return size >= 1 && size <= 128 ? size : 32;
}

static void describe_language(query *q, twin_profile *profile)
{
    char text[256];
    ask_text(q, CL_DEVICE_OPENCL_C_VERSION, text, sizeof text);
    profile->c_version = version_number(text);
    profile->opencl_version = version_number(profile->version);
    profile->address_bits = ask_uint(q, CL_DEVICE_ADDRESS_BITS);
    profile->images = ask_uint(q, CL_DEVICE_IMAGE_SUPPORT);
    ask_text(q, CL_DEVICE_EXTENSIONS, profile->extensions, sizeof profile->extensions);
    profile->non_uniform_groups = profile->opencl_version >= 200;
    if (profile->opencl_version >= 300) {
        describe_opencl3(q, profile);
    }
    profile->sub_group_size = usual_sub_group_size(q, profile);

    cl_device_fp_config arithmetic = ask_ulong(q, CL_DEVICE_SINGLE_FP_CONFIG);
    profile->float_subnormals = arithmetic & CL_FP_DENORM;
    profile->lacks_infinities = profile->embedded && !(arithmetic & CL_FP_INF_NAN);
    profile->fused_multiply_add = arithmetic & CL_FP_FMA;
    profile->exact_divide_sqrt = arithmetic & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (twin_profile_has(profile, "cl_khr_fp16")) {
        /* Some drivers refuse this query, and then they promise nothing. */
        cl_device_fp_config halves = 0;
        ask_optional(q, CL_DEVICE_HALF_FP_CONFIG, &halves, sizeof halves);
        profile->flushes_halves = !(halves & CL_FP_DENORM);
        profile->truncates_halves = !(halves & CL_FP_ROUND_TO_NEAREST);
    }
}

static void describe_limits(query *q, twin_profile *profile)
{
    uint32_t floats = ask_uint(q, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT);
    profile->preferred_vector_bytes = floats > 1 ? 4 * floats : 0;
    profile->compute_units = ask_uint(q, CL_DEVICE_MAX_COMPUTE_UNITS);
    profile->base_align_bytes = ask_uint(q, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    profile->max_group_size = ask_ulong(q, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    size_t dims[16] = {1, 1, 1};
    ask(q, CL_DEVICE_MAX_WORK_ITEM_SIZES, dims, sizeof dims);
    memcpy(profile->max_group_dims, dims, sizeof profile->max_group_dims);
    profile->local_bytes = ask_ulong(q, CL_DEVICE_LOCAL_MEM_SIZE);
    profile->constant_bytes = ask_ulong(q, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    profile->global_bytes = ask_ulong(q, CL_DEVICE_GLOBAL_MEM_SIZE);
    profile->max_alloc_bytes = ask_ulong(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    profile->parameter_bytes = ask_ulong(q, CL_DEVICE_MAX_PARAMETER_SIZE);
}

static void describe_images(const query *q, twin_profile *profile)
{
    const struct {
        cl_device_info name;
        uint64_t *limit;
    } limits[] = {
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, &profile->max_image2d[0]},
        {CL_DEVICE_IMAGE2D_MAX_HEIGHT, &profile->max_image2d[1]},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, &profile->max_image3d[0]},
        {CL_DEVICE_IMAGE3D_MAX_HEIGHT, &profile->max_image3d[1]},
        {CL_DEVICE_IMAGE3D_MAX_DEPTH, &profile->max_image3d[2]},
        {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, &profile->max_image_layers},
        {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, &profile->max_image_buffer},
    };
    for (size_t i = 0; i < TWIN_COUNT(limits); i++) {
        ask_optional(q, limits[i].name, limits[i].limit, sizeof(uint64_t));
    }
}

twin_status twin_cl_device_describe(twin_cl_device *device)
{
    twin_profile *profile = &device->backend.profile;
    query q = {device, CL_SUCCESS};
    memset(profile, 0, sizeof *profile);
    describe_names(&q, profile);
    cl_bool is_little_endian = CL_TRUE;
    ask_optional(&q, CL_DEVICE_ENDIAN_LITTLE, &is_little_endian, sizeof is_little_endian);
    if (!is_little_endian) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "%s is big-endian, and the twin little-endian",
                         profile->name);
    }
    describe_language(&q, profile);
    describe_limits(&q, profile);
    if (profile->images) {
        describe_images(&q, profile);
    }
    return twin_cl_check("clGetDeviceInfo", q.error);
}
