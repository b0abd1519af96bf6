/* Starts the checker. It forks at once and its first process exits, so the program is left with no
 * child that its own wait() could run into. */
#include "api/layer/hooks/layer.h"
#include "core/os.h"
#include "opencl/worker.h"

/* The checker's workers get the program's loader and its other layers, so they see the same device.
 */
twin_status twin_checker_spawn(int channel, int space)
{
    twin_arena arena = {0};
    twin_text layers = {0}, loader = {0};
    twin_text_add(&layers, "OPENCL_LAYERS=");
    twin_other_layers(twin_environment_get("OPENCL_LAYERS"), &layers);
    twin_text_format(&loader, TWIN_LOADER_VARIABLE "=%s",
                     twin_layer.loader_path ? twin_layer.loader_path : "");
    layers.failed |= loader.failed;
    const char *path = twin_part_find(&arena, TWIN_CHECKER_FILE);
    twin_status status = path ? twin_text_status(&layers) : TWIN_ERR_IO;
    if (status == TWIN_OK) {
        const twin_cache_key signature = twin_protocol_signature();
        status = twin_process_hand_over((const char *[]){path, signature.digits, NULL},
                                        (const char *[]){layers.data, loader.data, NULL},
                                        (const int[]){channel, space}, 2);
    }
    twin_text_release(&loader);
    twin_text_release(&layers);
    twin_arena_release(&arena);
    return status;
}
