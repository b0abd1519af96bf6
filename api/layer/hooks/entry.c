/* The layer's two entry points, and the calls through which a program can get round it. */
#include "api/layer/hooks/capture.h"

#include <stdio.h>
#include <string.h>

twin_layer_state twin_layer = {.lock = PTHREAD_MUTEX_INITIALIZER};

static cl_icd_dispatch hooks;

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

static void start(const cl_icd_dispatch *below)
{
    twin_layer.below = below;
    if (twin_run_settings_read(&twin_layer.settings, &twin_layer.arena) != TWIN_OK) {
        /* `cltwin run` has checked them, so these were set by hand. */
        fprintf(stderr, "cltwin: the layer is off: %s\n", twin_last_error());
        return;
    }
    pthread_atfork(lock_for_fork, unlock_after_fork, reset_after_fork);
    hooks.clGetExtensionFunctionAddress = find_extension;
    hooks.clGetExtensionFunctionAddressForPlatform = find_platform_extension;
    twin_layer_hook_memory(&hooks);
    twin_layer_hook_transfers(&hooks);
    twin_layer_hook_programs(&hooks);
    twin_layer_hook_kernels(&hooks);
    twin_layer_hook_events(&hooks);
    twin_layer_hook_launches(&hooks);
    if (twin_layer.settings.repairs) {
        twin_layer_hook_stand_ins(&hooks);
    }
}

TWIN_API cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "cltwin " TWIN_VERSION_TEXT;
    switch (param_name) {
    case CL_LAYER_API_VERSION:
        return twin_layer_reply(&version, sizeof version, param_value_size, param_value,
                                param_value_size_ret);
    case CL_LAYER_NAME:
        return twin_layer_reply(name, sizeof name, param_value_size, param_value,
                                param_value_size_ret);
    default:
        return CL_INVALID_VALUE;
    }
}

/* A process may hold two loaders, or list the layer twice. Only the first gets the hooks. */
TWIN_API cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch none;
    static cl_icd_dispatch below;
    const cl_uint own_entries = sizeof hooks / sizeof(void *);
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret) {
        return CL_INVALID_VALUE;
    }
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    *layer_dispatch_ret = twin_layer.below ? &none : &hooks;
    if (!twin_layer.below) {
        memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void *));
        start(&below);
    }
    return CL_SUCCESS;
}
