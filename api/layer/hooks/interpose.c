/* Puts the hooks into the drivers' own dispatch tables, for a loader that has no layers.
 *
 * Every OpenCL object starts with a pointer to its driver's table, and a loader calls through that
 * (cl_khr_icd). So the hooks see each call, however the program came by the loader's functions.
 *
 *     program -> loader -> driver's table -> intercept() -> hook -> forward() -> driver
 *
 * Each function in the table takes at most 14 integers or pointers and returns one. On 64-bit
 * targets each of those fills one register or stack slot, so one variadic thunk serves for all. */
#include "api/layer/hooks/layer.h"
#include "opencl/vendors.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

typedef uintptr_t word;
typedef word any_function(void *, word, word, word, word, word, word, word, word, word, word, word,
                          word, word);

enum {
    MORE_ARGUMENTS = 13,
    ENTRY_COUNT = ENTRY(clSetContextDestructorCallback) + 1
};

typedef struct patched_table {
    const struct patched_table *next;
    const void *address;
    any_function *originals[ENTRY_COUNT]; /* NULL where the entry is unchanged */
} patched_table;

static const patched_table *_Atomic patched_tables;

/* Set while a hook calls down through a loader with layers, which a process may hold as well. That
 * call must not come back to the hook when it reaches a patched table. */
static _Thread_local bool is_forwarding;

static any_function *entry_of(const void *table, size_t index)
{
    any_function *function;
    memcpy((void *)&function, (const char *)table + index * sizeof function, sizeof function);
    return function;
}

static const patched_table *find_patched(const void *address)
{
    const patched_table *table = patched_tables;
    while (table && table->address != address) {
        table = table->next;
    }
    return table;
}

static any_function *driver_function(const void *object, size_t index)
{
    const void *address = *(const void *const *)object;
    const patched_table *table = find_patched(address);
    return table && table->originals[index] ? table->originals[index] : entry_of(address, index);
}

/* Past the last real argument this reads the caller's frame, and the callee ignores the values. */
__attribute__((no_sanitize_address)) static word call(any_function *function, void *first,
                                                      va_list rest)
{
    word a[MORE_ARGUMENTS];
    for (size_t i = 0; i < MORE_ARGUMENTS; i++) {
        a[i] = va_arg(rest, word);
    }
    return function(first, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                    a[12]);
}

static word intercept(size_t index, void *first, va_list rest)
{
    if (!is_forwarding) {
        return call(entry_of(&twin_layer.hooks, index), first, rest);
    }
    /* The driver may run a callback of the program's, whose calls are to be seen. */
    is_forwarding = false;
    word result = call(driver_function(first, index), first, rest);
    is_forwarding = true;
    return result;
}

static word forward(size_t index, void *first, va_list rest)
{
    any_function *loader_function = entry_of(&twin_layer.loader_table, index);
    if (loader_function) {
        bool was_forwarding = is_forwarding;
        is_forwarding = true;
        word result = call(loader_function, first, rest);
        is_forwarding = was_forwarding;
        return result;
    }
    const void *object = first;
    if (index == ENTRY(clWaitForEvents)) {
        va_list copy;
        va_copy(copy, rest);
        object = *va_arg(copy, const cl_event *);
        va_end(copy);
    }
    return call(driver_function(object, index), first, rest);
}

/* clang-format off */
#define TEN(X, to, t)                                                                              \
    X(to, t, 0) X(to, t, 1) X(to, t, 2) X(to, t, 3) X(to, t, 4)                                    \
    X(to, t, 5) X(to, t, 6) X(to, t, 7) X(to, t, 8) X(to, t, 9)
#define EACH_ENTRY(X, to)                                                                          \
    TEN(X, to, 0) TEN(X, to, 1) TEN(X, to, 2) TEN(X, to, 3) TEN(X, to, 4)                          \
    TEN(X, to, 5) TEN(X, to, 6) TEN(X, to, 7) TEN(X, to, 8) TEN(X, to, 9)                          \
    TEN(X, to, 10) TEN(X, to, 11) TEN(X, to, 12) TEN(X, to, 13) TEN(X, to, 14)
/* clang-format on */

#define DEFINE_THUNK(to, tens, ones)                                                               \
    static word to##_##tens##ones(void *first, ...)                                                \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        word result = to((tens)*10 + (ones), first, rest);                                         \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
#define NAME_THUNK(to, tens, ones) to##_##tens##ones,

EACH_ENTRY(DEFINE_THUNK, intercept)
EACH_ENTRY(DEFINE_THUNK, forward)

static word (*const interceptors[])(void *, ...) = {EACH_ENTRY(NAME_THUNK, intercept)};
static word (*const forwarders[])(void *, ...) = {EACH_ENTRY(NAME_THUNK, forward)};

_Static_assert(TWIN_COUNT(forwarders) >= ENTRY_COUNT, "each entry needs a thunk");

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
            entry_of(&twin_layer.hooks, i) && i != ENTRY(clGetExtensionFunctionAddress);
        table->originals[i] = is_hooked ? entry_of(address, i) : NULL;
    }
    patched_tables = table;
    twin_layer.below = (const void *)forwarders;
    for (size_t i = 0; i < length; i++) {
        if (table->originals[i]) {
            memcpy((void **)address + i, (const void *)&interceptors[i], sizeof(void *));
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
