/* The layer's entry points, for loaders with layers and without, and the hooks that notice when a
 * program asks for a function that gets round the layer. */
#include "api/icd/guard/guard.h"
#include "api/layer/hooks/capture.h"
#include "core/file.h"
#include "core/os/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An address in the loader, for use in an entry point. */
#define CALLER ((twin_entry_point)__builtin_return_address(0))

/* Debian 12's headers lack these two. */
TWIN_API cl_int CL_API_CALL clInitLayerWithProperties(cl_uint, const cl_icd_dispatch *, cl_uint *,
                                                      const cl_icd_dispatch **,
                                                      const cl_properties *);
TWIN_API cl_int CL_API_CALL clDeinitLayer(void);

twin_layer_state twin_layer = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Two loaders may start at once. */
static pthread_mutex_t attach_lock = PTHREAD_MUTEX_INITIALIZER;

twin_text twin_layer_report_path(const char *suffix)
{
    twin_text path = {0};
    if (twin_layer.settings.report_folder) {
        twin_text_format(&path, "%s/%ld%s", twin_layer.settings.report_folder, (long)getpid(),
                         suffix);
    }
    return path;
}

void twin_layer_report_unfinished(void)
{
    twin_text path = twin_layer_report_path(TWIN_RUN_UNFINISHED), cause = {0};
    twin_text_format(&cause, "its launches were not all checked: %s", twin_last_error());
    if (path.length) {
        twin_file_write(path.data, cause.data, cause.length);
    }
    twin_text_release(&path);
    twin_text_release(&cause);
}

/* An extension's function goes straight to the driver. These launch kernels, or set arguments. */
static void *note_extension(const char *name, void *function)
{
    static const char *const bypasses[] = {"clEnqueueCommandBufferKHR",
                                           "clSetKernelArgMemPointerINTEL",
                                           "clSetKernelArgSVMPointerARM"};
    for (size_t i = 0; function && i < TWIN_COUNT(bypasses); i++) {
        if (strcmp(name, bypasses[i]) == 0) {
            twin_text body = {0};
            twin_wire_put_string(&body, name);
            twin_layer.is_bypassed = true;
            twin_link_post(TWIN_MESSAGE_BYPASS, &body, true);
        }
    }
    return function;
}

static void *CL_API_CALL find_extension(const char *name)
{
    return note_extension(name, twin_layer.below->clGetExtensionFunctionAddress(name));
}

static void *CL_API_CALL find_platform_extension(cl_platform_id platform, const char *name)
{
    return note_extension(
        name, twin_layer.below->clGetExtensionFunctionAddressForPlatform(platform, name));
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&twin_layer.lock);
}

static void unlock_after_fork(void)
{
    pthread_mutex_unlock(&twin_layer.lock);
}

/* The child gets a checker of its own if it needs one. */
static void reset_after_fork(void)
{
    twin_layer.launch_count = 0;
    twin_link_reset_after_fork();
    twin_captures_reset_after_fork();
    unlock_after_fork();
}

static void install_hooks(cl_icd_dispatch *hooks)
{
    hooks->clGetExtensionFunctionAddress = find_extension;
    hooks->clGetExtensionFunctionAddressForPlatform = find_platform_extension;
    twin_layer_hook_references(hooks);
    twin_layer_hook_memory(hooks);
    twin_layer_hook_transfers(hooks);
    twin_layer_hook_programs(hooks);
    twin_layer_hook_kernels(hooks);
    twin_layer_hook_events(hooks);
    twin_layer_hook_launches(hooks);
}

static void start(void)
{
    twin_layer.below = &twin_layer.loader_table;
    twin_run_settings *settings = &twin_layer.settings;
    twin_policy_settings policy = twin_policy_defaults();
    if (twin_run_settings_read(settings, &twin_layer.arena) != TWIN_OK ||
        (settings->repairs && twin_policy_read_environment(&policy) != TWIN_OK)) {
        /* `cltwin run` has checked them, so these were set by hand. */
        fprintf(stderr, "cltwin: the layer is off: %s\n", twin_last_error());
        return;
    }
    pthread_atfork(lock_for_fork, unlock_after_fork, reset_after_fork);
    const char *folder = settings->report_folder;
    const bool is_reported = folder || settings->save_folder;
    /* In the worker of a program that has the guarded driver already, the layer only watches. */
    if (settings->repairs && !twin_environment_get(TWIN_IN_GUARD_VARIABLE)) {
        twin_layer_hand_over();
        if (is_reported) {
            twin_layer_report_guarded_launches();
        }
    } else if (!settings->repairs || is_reported) {
        install_hooks(&twin_layer.hooks);
    }
    const char *flag =
        folder ? twin_path_join(&twin_layer.arena, folder, TWIN_RUN_UNLOADED_FILE) : NULL;
    if (flag) {
        unlink(flag);
    }
}

/* The hooks call into the loader for as long as the process lives, so it is kept loaded even if the
 * program closes it. A loader that is linked into the program has no file of its own. */
static void adopt_loader(twin_entry_point code)
{
    const char *path = twin_library_path_of(code);
    twin_library *kept;
    if (path && twin_library_open(&kept, path) == TWIN_OK) {
        free(twin_layer.loader_path);
        twin_layer.loader_path = realpath(path, NULL);
    }
}

TWIN_API cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_LAYER_API_VERSION, TWIN_AS(cl_layer_api_version, CL_LAYER_API_VERSION_100)},
        {CL_LAYER_NAME, TWIN_AS_TEXT("cltwin " TWIN_VERSION_TEXT)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}

/* A process may hold several loaders. Each gets the hooks, which call down through the first, so a
 * launch is seen once whichever loader it came through. */
static cl_int attach(twin_entry_point loader, cl_uint count, const cl_icd_dispatch *target,
                     cl_uint *count_out, const cl_icd_dispatch **hooks_out)
{
    const cl_uint own_count = sizeof twin_layer.hooks / sizeof(void *);
    if (!target || !count_out || !hooks_out) {
        return CL_INVALID_VALUE;
    }
    *count_out = count < own_count ? count : own_count;
    *hooks_out = &twin_layer.hooks;
    pthread_mutex_lock(&attach_lock);
    if (!twin_layer.below) {
        start();
    }
    if (!twin_layer.loader_table.clGetPlatformIDs) {
        memcpy(&twin_layer.loader_table, target, *count_out * sizeof(void *));
        adopt_loader(loader);
    }
    pthread_mutex_unlock(&attach_lock);
    return CL_SUCCESS;
}

/* For ocl-icd up to 2.3.4, and Khronos's loader before 2026. */
TWIN_API cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    return attach(CALLER, num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* For later loaders. They pass no properties yet. One that is unknown is ignored, since a refusal
 * would leave the program unchecked without a word. */
TWIN_API cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                      const cl_icd_dispatch *target_dispatch,
                                                      cl_uint *num_entries_ret,
                                                      const cl_icd_dispatch **layer_dispatch_ret,
                                                      const cl_properties *properties)
{
    (void)properties;
    return attach(CALLER, num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* The layer's own thread never calls a driver, so there is nothing to wait for. */
TWIN_API cl_int CL_API_CALL clDeinitLayer(void)
{
    return CL_SUCCESS;
}

/* The first thing that a loader asks of a driver. The layer is listed as one so that a loader with
 * no layers also runs some of its code. It offers no platform, and the loader passes over it. */
TWIN_API void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    twin_entry_point loader = CALLER;
    if (!func_name || strcmp(func_name, "clIcdGetPlatformIDsKHR") != 0 ||
        twin_loader_uses(loader, "OPENCL_LAYERS")) {
        return NULL;
    }
    pthread_mutex_lock(&attach_lock);
    if (!twin_layer.below) {
        start();
        adopt_loader(loader);
    }
    if (twin_layer_interpose() != TWIN_OK) {
        twin_layer_report_unfinished();
    }
    pthread_mutex_unlock(&attach_lock);
    return NULL;
}
