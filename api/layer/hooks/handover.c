/* Repairs: hands the program to the guarded driver.
 *
 * The program keeps its loader's platforms, and gets guarded devices from them. A call on one of
 * the guard's objects goes straight to it. So the layers below this one see nothing here,
 * and apply in the guard's workers instead, as part of the device. */
#include "api/icd/guard/guard.h"
#include "api/icd/route.h"
#include "api/layer/hooks/layer.h"
#include "api/layer/recipe.h"
#include "core/file.h"

const bool twin_icd_is_guarded = true;

/* By then the layer knows its loader. */
static void describe_workers(void)
{
    static twin_arena arena;
    twin_layer_environment(&arena, twin_guard_layer.environment);
}

/* False for a platform of the guarded driver's own library, which needs no second guard. */
static bool adopt(cl_platform_id platform)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (twin_icd_platform_find(platform)) {
        return true;
    }
    const char *library = twin_layer_driver_of(platform);
    if (!library || twin_path_has_suffix(library, TWIN_GUARD_FILE)) {
        return false;
    }
    char name[sizeof((twin_profile *)NULL)->platform] = "";
    twin_layer.below->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    pthread_once(&once, describe_workers);
    twin_guard_adopt(platform, *name ? name : NULL, library);
    return true;
}

/* Whether a call on this platform, or on the default one for NULL, is for the guarded driver. That
 * takes the first platform which it has as the default. */
static bool is_guarded(cl_platform_id platform)
{
    if (twin_guard_is_in_real_driver) {
        return false;
    }
    cl_platform_id first = NULL;
    if (twin_layer.loader_table.clGetPlatformIDs) {
        twin_layer.loader_table.clGetPlatformIDs(1, &first, NULL);
    }
    const bool is_default_guarded = !first || adopt(first);
    return platform ? adopt(platform) : is_default_guarded;
}

static const cl_icd_dispatch *driver_for(cl_platform_id platform)
{
    return is_guarded(platform) ? &twin_icd_dispatch : twin_layer.below;
}

/* The guarded driver also has the error for a missing object. */
static bool is_ours(const void *object)
{
    return !object || *(const void *const *)object == &twin_icd_dispatch;
}

static cl_int CL_API_CALL list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                                       cl_device_id *devices, cl_uint *count)
{
    return driver_for(platform)->clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties, cl_uint count,
                                             const cl_device_id *devices, twin_icd_notify notify,
                                             void *data, cl_int *code)
{
    return (is_ours(devices && count ? devices[0] : NULL) ? &twin_icd_dispatch : twin_layer.below)
        ->clCreateContext(properties, count, devices, notify, data, code);
}

static cl_context CL_API_CALL create_context_of_type(const cl_context_properties *properties,
                                                     cl_device_type type, twin_icd_notify notify,
                                                     void *data, cl_int *code)
{
    return driver_for(twin_icd_platform_in(properties))
        ->clCreateContextFromType(properties, type, notify, data, code);
}

static cl_int CL_API_CALL get_sharing_info(const cl_context_properties *properties,
                                           cl_gl_context_info name, size_t size, void *value,
                                           size_t *size_out)
{
    return driver_for(twin_icd_platform_in(properties))
        ->clGetGLContextInfoKHR(properties, name, size, value, size_out);
}

static void *CL_API_CALL find_platform_extension(cl_platform_id platform, const char *name)
{
    return driver_for(platform)->clGetExtensionFunctionAddressForPlatform(platform, name);
}

static twin_icd_word route(size_t entry, const twin_icd_word *arguments)
{
    const void *subject = twin_icd_subject(entry, arguments);
    const void *table = is_ours(subject) ? &twin_icd_dispatch : twin_layer.below;
    return twin_icd_call(twin_icd_entry_of(table, entry), arguments);
}

#define FUNCTION(name, implementation) static TWIN_ICD_DEFINE_THUNK(route_##name, route, name)
#include "api/icd/functions.def"

static const cl_icd_dispatch routes = {
#define FUNCTION(name, implementation) .name = (void *)route_##name,
#include "api/icd/functions.def"
};

/* A binary that the program fetched under the layer in an earlier run has a known source. */
static bool recall_binary(const unsigned char *binary, size_t size, twin_text *units)
{
    twin_text recipe = {0};
    const bool is_known = twin_binary_recall(&recipe, binary, size);
    if (is_known) {
        twin_recipe_write_units(&recipe, units);
    }
    twin_text_release(&recipe);
    return is_known || !twin_binaries_refuse(1, &size, &binary);
}

void twin_layer_hand_over(void)
{
    cl_icd_dispatch *hooks = &twin_layer.hooks;
    *hooks = routes;
    hooks->clGetPlatformIDs = NULL;
    hooks->clGetPlatformInfo = NULL;
    hooks->clGetDeviceIDs = list_devices;
    hooks->clCreateContext = create_context;
    hooks->clCreateContextFromType = create_context_of_type;
    hooks->clGetGLContextInfoKHR = get_sharing_info;
    hooks->clGetExtensionFunctionAddressForPlatform = find_platform_extension;
    twin_guard_layer.recall = recall_binary;
}
