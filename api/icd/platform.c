/* The platforms, and the lists of their devices. */
#include "api/icd/guard/guard.h"

#include <stdio.h>

static _Atomic cl_platform_id first_platform;
static twin_icd_settings settings;
static bool are_settings_valid;

static void read_settings(void)
{
    are_settings_valid = twin_icd_settings_read(&settings) == TWIN_OK;
    if (!are_settings_valid) {
        /* OpenCL has no channel for this, and carrying on as some other device would mislead. */
        fprintf(stderr, "cltwin: no device is offered: %s\n", twin_last_error());
    }
}

const twin_icd_settings *twin_icd_current_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

void twin_icd_platform_add(cl_platform_id platform)
{
    platform->object = (twin_icd_object){&twin_icd_dispatch, TWIN_ICD_PLATFORM, 1, NULL, NULL};
    platform->handle = platform->handle ? platform->handle : platform;
    for (size_t i = 0; i < platform->device_count; i++) {
        cl_device_id device = &platform->devices[i];
        device->object = (twin_icd_object){&twin_icd_dispatch, TWIN_ICD_DEVICE, 1, NULL, NULL};
        device->platform = platform;
    }
    twin_icd_current_settings();
    platform->device_count = are_settings_valid ? platform->device_count : 0;
    _Atomic cl_platform_id *link = &first_platform;
    while (*link) {
        link = &(*link)->next;
    }
    *link = platform;
}

static void add_twin(void)
{
    static struct _cl_device_id device;
    static struct _cl_platform_id platform = {.devices = &device, .device_count = 1};
    device.profile = twin_icd_current_settings()->emu.profile;
    device.lists_hash = settings.lists_hash;
    twin_icd_platform_add(&platform);
}

/* The layer adds the platforms of the application's loader instead. */
static void discover(void)
{
    if (!twin_icd_is_guarded) {
        add_twin();
    } else if (!first_platform) {
        twin_guard_discover();
    }
}

cl_platform_id twin_icd_platform_find(cl_platform_id handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!handle) {
        pthread_once(&once, discover);
    }
    cl_platform_id platform = first_platform;
    while (handle && platform && platform->handle != handle) {
        platform = platform->next;
    }
    return platform;
}

cl_platform_id twin_icd_platform_of(const cl_context_properties *properties)
{
    for (; properties && properties[0]; properties += 2) {
        if (properties[0] == CL_CONTEXT_PLATFORM) {
            return properties[1] ? twin_icd_platform_find((cl_platform_id)properties[1]) : NULL;
        }
    }
    return twin_icd_platform_find(NULL);
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    if (platforms ? num_entries == 0 : !num_platforms) {
        return CL_INVALID_VALUE;
    }
    cl_uint count = 0;
    for (cl_platform_id each = twin_icd_platform_find(NULL); each; each = each->next, count++) {
        if (platforms && count < num_entries) {
            platforms[count] = each;
        }
    }
    if (num_platforms) {
        *num_platforms = count;
    }
    return count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

TWIN_API cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                  size_t param_value_size, void *param_value,
                                  size_t *param_value_size_ret)
{
    static const cl_name_version extension = {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"};
    platform = twin_icd_platform_find(platform);
    if (!platform) {
        return CL_INVALID_PLATFORM;
    }
    const twin_profile *profile = &platform->devices->profile;
    const twin_device_entry *real = platform->devices->real;
    const char *version = real ? real->platform_version : "OpenCL 3.0 cltwin " TWIN_VERSION_TEXT;
    const uint32_t number = real ? profile->opencl_version : 300;
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_PLATFORM_PROFILE,
         TWIN_AS_TEXT(profile->embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE")},
        {CL_PLATFORM_VERSION, TWIN_AS_TEXT(version)},
        {CL_PLATFORM_NUMERIC_VERSION,
         TWIN_AS(cl_uint, CL_MAKE_VERSION(number / 100, number / 10 % 10, 0))},
        {CL_PLATFORM_NAME, TWIN_AS_TEXT(profile->platform)},
        {CL_PLATFORM_VENDOR, TWIN_AS_TEXT(profile->platform_vendor)},
        {CL_PLATFORM_EXTENSIONS, TWIN_AS_TEXT(extension.name)},
        {CL_PLATFORM_EXTENSIONS_WITH_VERSION, &extension, sizeof extension},
        {CL_PLATFORM_HOST_TIMER_RESOLUTION, TWIN_AS(cl_ulong, 1)},
        {CL_PLATFORM_ICD_SUFFIX_KHR, TWIN_AS_TEXT("TWIN")},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

void *twin_icd_find_extension(const char *name)
{
    if (name && strcmp(name, "clIcdGetPlatformIDsKHR") == 0) {
        return (void *)clGetPlatformIDs;
    }
    if (name && strcmp(name, "clGetKernelSubGroupInfoKHR") == 0) {
        return (void *)clGetKernelSubGroupInfo;
    }
    return name && twin_icd_is_guarded ? twin_guard_find_extension(name) : NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return platform && twin_icd_platform_find(platform) ? twin_icd_find_extension(func_name) : NULL;
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform && twin_icd_platform_find(platform) ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    platform = twin_icd_platform_find(platform);
    if (!platform) {
        return CL_INVALID_PLATFORM;
    }
    if (device_type == 0 || (device_type != CL_DEVICE_TYPE_ALL && (device_type & ~known))) {
        return CL_INVALID_DEVICE_TYPE;
    }
    if (devices ? num_entries == 0 : !num_devices) {
        return CL_INVALID_VALUE;
    }
    cl_uint count = 0;
    for (size_t i = 0; i < platform->device_count; i++) {
        cl_device_type own = 0;
        clGetDeviceInfo(&platform->devices[i], CL_DEVICE_TYPE, sizeof own, &own, NULL);
        if (!(device_type & (own | (i == 0 ? CL_DEVICE_TYPE_DEFAULT : 0)))) {
            continue;
        }
        if (devices && count < num_entries) {
            devices[count] = &platform->devices[i];
        }
        count++;
    }
    if (num_devices) {
        *num_devices = count;
    }
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}
