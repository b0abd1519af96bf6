/* Starts the checker. It forks at once and its first process exits, so the program is left with no
 * child that its own wait() could run into. */
#include "api/layer/hooks/layer.h"
#include "core/os/library.h"
#include "core/os/machine.h"
#include "core/os/process.h"
#include "opencl/worker.h"

const char *twin_layer_driver_of(cl_platform_id platform)
{
    const cl_icd_dispatch *table = *(const cl_icd_dispatch **)platform;
    /* The layer never replaces this entry in a driver's table. */
    return table ? twin_library_path_of((twin_entry_point)table->clGetPlatformInfo) : NULL;
}

bool twin_layer_environment(twin_arena *arena, const char *out[2])
{
    twin_text layers = {0};
    twin_other_layers(twin_environment_get("OPENCL_LAYERS"), &layers);
    out[0] = twin_arena_format(arena, "OPENCL_LAYERS=%s", twin_text_string(&layers));
    out[1] = twin_arena_format(arena, TWIN_LOADER_VARIABLE "=%s",
                               twin_layer.loader_path ? twin_layer.loader_path : "");
    const bool is_whole = out[0] && out[1] && !layers.failed;
    twin_text_release(&layers);
    return is_whole;
}

/* The loader may have a vendors' folder of its own, as conda's has, which the checker cannot know.
 */
static void add_loaded_drivers(twin_text *list)
{
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (twin_layer.loader_table.clGetPlatformIDs) {
        twin_layer.loader_table.clGetPlatformIDs(TWIN_COUNT(platforms), platforms, &count);
    }
    for (cl_uint i = 0; i < count && i < TWIN_COUNT(platforms); i++) {
        const char *path = twin_layer_driver_of(platforms[i]);
        twin_text_format(list, ":%s", path ? path : "");
    }
}

/* The checker's workers get the program's loader, drivers and other layers, so that they see the
 * same device. */
twin_status twin_checker_spawn(const twin_channel *channel)
{
    twin_arena arena = {0};
    twin_text drivers = {0};
    twin_text_add(&drivers, "OCL_ICD_FILENAMES=");
    twin_other_layers(twin_environment_get("OCL_ICD_FILENAMES"), &drivers);
    add_loaded_drivers(&drivers);
    const char *environment[4] = {drivers.data};
    const char *path = twin_part_find(&arena, TWIN_CHECKER_FILE);
    twin_status status = path ? TWIN_OK : TWIN_ERR_IO;
    if (!twin_layer_environment(&arena, environment + 1) || drivers.failed) {
        status = twin_fail_memory();
    }
    if (status == TWIN_OK) {
        const twin_cache_key signature = twin_protocol_signature();
        status = twin_process_start_detached((const char *[]){path, signature.digits, NULL},
                                             environment, channel);
    }
    twin_text_release(&drivers);
    twin_arena_release(&arena);
    return status;
}
