/* Loads a real driver into the application's process, for what cannot be guarded. No loader is
 * used, since the one that the application has may offer only the guarded driver. */
#include "api/icd/guard/guard.h"

#include "opencl/loader.h"
#include "opencl/vendors.h"

#include <stdlib.h>

enum {
    MOST_HANDLES = 256
};

_Thread_local bool twin_guard_is_in_real_driver;

static clIcdGetPlatformIDsKHR_fn load(const char *driver)
{
    twin_text name = {0};
    twin_library *library = NULL;
    if (twin_driver_library(driver, &name) == TWIN_OK) {
        twin_library_open(&library, name.data);
    }
    twin_text_release(&name);
    twin_entry_point find =
        library ? twin_library_function(library, "clGetExtensionFunctionAddress") : NULL;
    return find ? ((void *(*)(const char *))find)("clIcdGetPlatformIDsKHR") : NULL;
}

static bool is_usable(twin_real_device device)
{
    cl_bool is_available = CL_FALSE, compiles = CL_FALSE;
    device.cl->clGetDeviceInfo(device.id, CL_DEVICE_AVAILABLE, sizeof(cl_bool), &is_available,
                               NULL);
    device.cl->clGetDeviceInfo(device.id, CL_DEVICE_COMPILER_AVAILABLE, sizeof(cl_bool), &compiles,
                               NULL);
    return is_available && compiles;
}

/* Counts devices as opencl/list.c does. */
static twin_real_device find(const twin_device_entry *entry)
{
    cl_platform_id platforms[MOST_HANDLES];
    cl_uint platform_count = 0;
    clIcdGetPlatformIDsKHR_fn list_platforms = load(entry->driver);
    if (list_platforms) {
        list_platforms(MOST_HANDLES, platforms, &platform_count);
    }
    uint32_t index = 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_HANDLES; i++) {
        const cl_icd_dispatch *cl = *(const cl_icd_dispatch **)platforms[i];
        cl_device_id ids[MOST_HANDLES];
        cl_uint count = 0;
        cl->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_HANDLES, ids, &count);
        for (cl_uint j = 0; j < count && j < MOST_HANDLES; j++) {
            const twin_real_device device = {cl, platforms[i], ids[j]};
            if (is_usable(device) && index++ == entry->index) {
                return device;
            }
        }
    }
    return (twin_real_device){0};
}

const twin_real_device *twin_real_device_open(cl_device_id device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (device->real && !device->in_process) {
        twin_guard_is_in_real_driver = true;
        const twin_real_device found = find(device->real);
        twin_guard_is_in_real_driver = false;
        device->in_process = found.id ? malloc(sizeof found) : NULL;
        if (device->in_process) {
            *device->in_process = found;
        }
    }
    const twin_real_device *real = device->in_process;
    pthread_mutex_unlock(&lock);
    if (!real) {
        twin_error_set("this needs a real device, and %s has none behind it", device->profile.name);
    }
    return real;
}

cl_int twin_guard_open_real(twin_guard *guard)
{
    const twin_real_device *real = guard->real = twin_real_device_open(guard->device);
    cl_int code = real ? CL_SUCCESS : CL_INVALID_OPERATION;
    if (real && !guard->real_context) {
        twin_guard_is_in_real_driver = true;
        guard->real_context = real->cl->clCreateContext(NULL, 1, &real->id, NULL, NULL, &code);
        twin_guard_is_in_real_driver = false;
    }
    if (real && guard->real_context && !guard->real_queue) {
        guard->real_queue = real->cl->clCreateCommandQueue(guard->real_context, real->id, 0, &code);
    }
    if (real) {
        twin_cl_check("opening the real driver", code);
    }
    return code;
}
