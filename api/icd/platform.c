/* The platform, and the entry points by which the ICD loader finds it. */
#include "api/icd/platform.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct _cl_platform_id twin_icd_platform = {{&twin_icd_dispatch, TWIN_ICD_PLATFORM, 1, NULL, NULL}};
struct _cl_device_id twin_icd_device = {{&twin_icd_dispatch, TWIN_ICD_DEVICE, 1, NULL, NULL}};

static twin_icd_settings settings;
static bool has_device;

static void read_settings(void)
{
    has_device = twin_icd_settings_read(&settings) == TWIN_OK;
    if (!has_device) {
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

const twin_profile *twin_icd_profile(void)
{
    return &twin_icd_current_settings()->emu.profile;
}

cl_int twin_icd_check_devices(cl_uint count, const cl_device_id *devices)
{
    if ((count == 0) != (devices == NULL)) {
        return CL_INVALID_VALUE;
    }
    for (cl_uint i = 0; i < count; i++) {
        if (devices[i] != &twin_icd_device) {
            return CL_INVALID_DEVICE;
        }
    }
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    if (platforms ? num_entries == 0 : !num_platforms) {
        return CL_INVALID_VALUE;
    }
    if (platforms) {
        platforms[0] = &twin_icd_platform;
    }
    if (num_platforms) {
        *num_platforms = 1;
    }
    return CL_SUCCESS;
}

TWIN_API cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                       cl_uint *num_platforms)
{
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

TWIN_API cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                  size_t param_value_size, void *param_value,
                                  size_t *param_value_size_ret)
{
    static const cl_name_version extension = {CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"};
    if (platform && platform != &twin_icd_platform) {
        return CL_INVALID_PLATFORM;
    }
    const twin_profile *profile = twin_icd_profile();
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_PLATFORM_PROFILE,
         TWIN_AS_TEXT(profile->embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE")},
        {CL_PLATFORM_VERSION, TWIN_AS_TEXT("OpenCL 3.0 cltwin " TWIN_VERSION_TEXT)},
        {CL_PLATFORM_NUMERIC_VERSION, TWIN_AS(cl_uint, CL_MAKE_VERSION(3, 0, 0))},
        {CL_PLATFORM_NAME, TWIN_AS_TEXT(profile->platform)},
        {CL_PLATFORM_VENDOR, TWIN_AS_TEXT(TWIN_PLATFORM_VENDOR)},
        {CL_PLATFORM_EXTENSIONS, TWIN_AS_TEXT(extension.name)},
        {CL_PLATFORM_EXTENSIONS_WITH_VERSION, &extension, sizeof extension},
        {CL_PLATFORM_HOST_TIMER_RESOLUTION, TWIN_AS(cl_ulong, 1)},
        {CL_PLATFORM_ICD_SUFFIX_KHR, TWIN_AS_TEXT("TWIN")},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

TWIN_API void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (func_name && strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0) {
        return (void *)clIcdGetPlatformIDsKHR;
    }
    if (func_name && strcmp(func_name, "clGetKernelSubGroupInfoKHR") == 0) {
        return (void *)clGetKernelSubGroupInfo;
    }
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    return platform == &twin_icd_platform ? clGetExtensionFunctionAddress(func_name) : NULL;
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &twin_icd_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (platform && platform != &twin_icd_platform) {
        return CL_INVALID_PLATFORM;
    }
    if (device_type == 0 || (device_type != CL_DEVICE_TYPE_ALL && (device_type & ~known))) {
        return CL_INVALID_DEVICE_TYPE;
    }
    if (devices ? num_entries == 0 : !num_devices) {
        return CL_INVALID_VALUE;
    }
    cl_device_type own = 0;
    clGetDeviceInfo(&twin_icd_device, CL_DEVICE_TYPE, sizeof own, &own, NULL);
    bool found = has_device && (device_type & (own | CL_DEVICE_TYPE_DEFAULT));
    if (num_devices) {
        *num_devices = found;
    }
    if (found && devices) {
        devices[0] = &twin_icd_device;
    }
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}
