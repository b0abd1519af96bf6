/* Puts the hooks into the drivers' own dispatch tables, for a loader that has no layers.
 *
 * Every OpenCL object starts with a pointer to its driver's table, and a loader calls through that
 * (cl_khr_icd). So the hooks see each call, however the program came by the loader's functions.
 *
 *     program -> loader -> driver's table -> intercept() -> hook -> forward() -> driver
 */
#include "api/icd/route.h"
#include "api/layer/hooks/layer.h"
#include "opencl/vendors.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY TWIN_ICD_ENTRY

enum {
    ENTRY_COUNT = ENTRY(clSetContextDestructorCallback) + 1
};

typedef struct patched_table {
    const struct patched_table *next;
    const void *address;
    twin_icd_function *originals[ENTRY_COUNT]; /* NULL where the entry is unchanged */
} patched_table;

static const patched_table *_Atomic patched_tables;

/* Set while a hook calls down through a loader with layers, which a process may hold as well. That
 * call must not come back to the hook when it reaches a patched table. */
static _Thread_local bool is_forwarding;

static const patched_table *find_patched(const void *address)
{
    const patched_table *table = patched_tables;
    while (table && table->address != address) {
        table = table->next;
    }
    return table;
}

static twin_icd_function *driver_function(const void *object, size_t index)
{
    const void *address = *(const void *const *)object;
    const patched_table *table = find_patched(address);
    return table && table->originals[index] ? table->originals[index]
                                            : twin_icd_entry_of(address, index);
}

/* A call that makes a context has its platform or device in a list. */
static const void *subject_of(size_t index, const twin_icd_word *arguments)
{
    if (index == ENTRY(clCreateContext)) {
        return *(const cl_device_id *)arguments[2];
    }
    const void *subject = twin_icd_subject(index, arguments);
    return subject ? subject : twin_icd_platform_in((const cl_context_properties *)arguments[0]);
}

static twin_icd_word call_driver(size_t index, const twin_icd_word *arguments)
{
    return twin_icd_call(driver_function(subject_of(index, arguments), index), arguments);
}

static twin_icd_word intercept(size_t index, const twin_icd_word *arguments)
{
    if (!is_forwarding) {
        return twin_icd_call(twin_icd_entry_of(&twin_layer.hooks, index), arguments);
    }
    /* The driver may run a callback of the program's, whose calls are to be seen. */
    is_forwarding = false;
    twin_icd_word result = call_driver(index, arguments);
    is_forwarding = true;
    return result;
}

static twin_icd_word forward(size_t index, const twin_icd_word *arguments)
{
    twin_icd_function *loader_function = twin_icd_entry_of(&twin_layer.loader_table, index);
    if (!loader_function) {
        return call_driver(index, arguments);
    }
    bool was_forwarding = is_forwarding;
    is_forwarding = true;
    twin_icd_word result = twin_icd_call(loader_function, arguments);
    is_forwarding = was_forwarding;
    return result;
}

#define FUNCTION(name, implementation)                                                             \
    static TWIN_ICD_DEFINE_THUNK(intercept_##name, intercept,                                      \
                                 name) static TWIN_ICD_DEFINE_THUNK(forward_##name, forward, name)
#include "api/icd/functions.def"

static const cl_icd_dispatch interceptors = {
#define FUNCTION(name, implementation) .name = (void *)intercept_##name,
#include "api/icd/functions.def"
};

static const cl_icd_dispatch forwarders = {
#define FUNCTION(name, implementation) .name = (void *)forward_##name,
#include "api/icd/functions.def"
};

/* A driver's table ends with the last function of its version of OpenCL. */
static size_t table_length(const cl_icd_dispatch *table, cl_platform_id platform)
{
    static const struct {
        const char *version;
        size_t length;
    } older[] = {{"OpenCL 1.0", ENTRY(clSetEventCallback)},
                 {"OpenCL 1.1", ENTRY(clCreateSubDevices)},
                 {"OpenCL 1.2", ENTRY(clCreateFromGLTexture)},
                 {"OpenCL 2.0", ENTRY(clGetKernelSubGroupInfoKHR)},
                 {"OpenCL 2.", ENTRY(clSetProgramReleaseCallback)}};
    char version[1024] = "OpenCL 1.0";
    table->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL);
    for (size_t i = 0; i < TWIN_COUNT(older); i++) {
        if (strncmp(version, older[i].version, strlen(older[i].version)) == 0) {
            return older[i].length;
        }
    }
    return ENTRY_COUNT;
}

static twin_status patch_platform(cl_platform_id platform)
{
    cl_icd_dispatch *address = platform ? *(cl_icd_dispatch **)platform : NULL;
    if (!address || !address->clGetPlatformInfo || find_patched(address)) {
        return TWIN_OK;
    }
    size_t length = table_length(address, platform);
    twin_status status = twin_memory_make_writable(address, length * sizeof(void *));
    patched_table *table = status == TWIN_OK ? calloc(1, sizeof *table) : NULL;
    if (!table) {
        return status == TWIN_OK ? twin_fail_memory() : status;
    }
    *table = (patched_table){patched_tables, address, {0}};
    for (size_t i = 0; i < length; i++) {
        /* That function takes no object, and loaders do not call it through the table. */
        bool is_hooked =
            twin_icd_entry_of(&twin_layer.hooks, i) && i != ENTRY(clGetExtensionFunctionAddress);
        table->originals[i] = is_hooked ? twin_icd_entry_of(address, i) : NULL;
    }
    patched_tables = table;
    twin_layer.below = &forwarders;
    for (size_t i = 0; i < length; i++) {
        if (table->originals[i]) {
            ((twin_icd_function **)address)[i] = twin_icd_entry_of(&interceptors, i);
        }
    }
    return TWIN_OK;
}

/* A driver that does not load is passed over, as the loader will do. The rest stay loaded. */
static twin_status patch_driver(const char *driver)
{
    twin_text name = {0};
    twin_library *library = NULL;
    if (twin_driver_library(driver, &name) == TWIN_OK) {
        twin_library_open(&library, name.data);
    }
    twin_text_release(&name);
    twin_entry_point entry =
        library ? twin_library_function(library, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list_platforms =
        entry ? ((void *(*)(const char *))entry)("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (!list_platforms || list_platforms(0, NULL, &count) != CL_SUCCESS ||
        count > TWIN_COUNT(platforms) || list_platforms(count, platforms, NULL) != CL_SUCCESS) {
        return TWIN_OK;
    }
    twin_status status = TWIN_OK;
    for (cl_uint i = 0; i < count && status == TWIN_OK; i++) {
        status = patch_platform(platforms[i]);
    }
    return status;
}

twin_status twin_layer_interpose(void)
{
    twin_arena arena = {0};
    twin_vendor_list list;
    twin_status status = twin_vendors_list(&list, &arena);
    for (size_t i = 0; i < list.count && status == TWIN_OK; i++) {
        status = patch_driver(list.drivers[i]);
    }
    twin_arena_release(&arena);
    return status;
}
