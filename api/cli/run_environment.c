/* Sets the variables that make any ICD loader load the layer.
 *
 * A loader with layers takes it from OPENCL_LAYERS. One without is given it as a further driver
 * (see api/layer/hooks/entry.c): Khronos's and the CUDA toolkit's through OCL_ICD_FILENAMES, and
 * ocl-icd before 2.3 through a copy of the vendors' folder. */
#include "api/cli/run_program.h"
#include "api/layer/settings.h"
#include "core/file.h"
#include "core/os/machine.h"
#include "opencl/loader.h"
#include "opencl/worker.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static twin_status set_variable(const char *name, twin_text *value)
{
    bool is_set = !value->failed && setenv(name, twin_text_string(value), 1) == 0;
    twin_text_release(value);
    return is_set ? TWIN_OK : twin_fail_memory();
}

/* The last layer in a list is the nearest to the program. */
static twin_status append_layer(const char *variable, const char *layer)
{
    twin_text list = {0};
    twin_other_layers(twin_environment_get(variable), &list);
    twin_text_format(&list, "%s%s", list.length ? ":" : "", layer);
    return set_variable(variable, &list);
}

/* A rename, as twin_file_write() does, could move the file in its folder's order. */
static twin_status write_icd_file(const char *path, const char *driver)
{
    twin_text library = {0};
    twin_driver_library(driver, &library);
    FILE *file = path ? fopen(path, "we") : NULL;
    bool is_written = file && fprintf(file, "%s\n", twin_text_string(&library)) > 0;
    is_written = file && fclose(file) == 0 && is_written;
    twin_text_release(&library);
    return is_written ? TWIN_OK
                      : twin_fail(TWIN_ERR_IO, "cannot copy %s: %s", driver, strerror(errno));
}

/* Loaders read a folder unsorted. The drivers keep their order, which numbers the platforms. The
 * layer comes last, as ocl-icd 2.3.4 uses freed memory if a driver with no platform precedes one
 * that has any. So the files are made first, and filled in the order that they turn out to have. */
static twin_status copy_vendors(twin_arena *arena, const char *folder, const char *layer)
{
    twin_vendor_list vendors;
    twin_status status = twin_vendors_list(&vendors, arena);
    size_t count = 0;
    for (size_t i = 0; i < vendors.registered; i++) {
        twin_text library = {0};
        if (twin_driver_library(vendors.drivers[i], &library) == TWIN_OK) {
            vendors.drivers[count++] = vendors.drivers[i];
        }
        twin_text_release(&library);
    }
    for (size_t i = 0; i <= count && status == TWIN_OK; i++) {
        status = write_icd_file(twin_arena_format(arena, "%s/%zu.icd", folder, i), layer);
    }
    const char **paths = NULL;
    size_t path_count = 0;
    if (status == TWIN_OK) {
        status = twin_folder_list_unsorted(arena, folder, ".icd", &paths, &path_count);
    }
    for (size_t i = 0; i < count && i < path_count && status == TWIN_OK; i++) {
        status = write_icd_file(paths[i], vendors.drivers[i]);
    }
    if (status != TWIN_OK) {
        return status;
    }
    /* The CUDA toolkit's loader puts no slash between the folder and a file's name. */
    twin_text value = {0};
    twin_text_format(&value, "%s/", folder);
    return set_variable("OCL_ICD_VENDORS", &value);
}

/* Where the user has chosen no drivers, each loader has a default folder of its own, which a copy
 * would hide. So a copy is then made only if the system's loader needs it, and not in a conda
 * environment, whose programs use conda's loader and drivers. */
static bool needs_vendors_copy(void)
{
    if (twin_environment_get("OCL_ICD_VENDORS") || twin_environment_get("OPENCL_VENDOR_PATH")) {
        return true;
    }
    const twin_cl *cl = twin_environment_get("CONDA_PREFIX") ? NULL : twin_cl_load();
    return cl && !twin_loader_uses((twin_entry_point)cl->GetPlatformIDs, "OPENCL_LAYERS") &&
           !twin_loader_uses((twin_entry_point)cl->GetPlatformIDs, "OCL_ICD_FILENAMES");
}

/* These keep binaries on disk, perhaps from before cltwin could see their source. */
static twin_status disable_binary_caches(void)
{
    static const char *const switches[][2] = {{"OPENCV_OPENCL_CACHE_ENABLE", "0"},
                                              {"PYOPENCL_NO_CACHE", "1"},
                                              {"CLESPERANTO_NO_CACHE", "1"},
                                              {"CACHELEVEL", "0"} /* tinygrad */};
    for (size_t i = 0; i < TWIN_COUNT(switches); i++) {
        if (setenv(switches[i][0], switches[i][1], 0) != 0) {
            return twin_fail_memory();
        }
    }
    return TWIN_OK;
}

twin_status twin_cli_export_layer(const char *folder)
{
    twin_arena arena = {0};
    const char *layer = twin_part_find(&arena, TWIN_LAYER_FILE);
    twin_status status = layer ? disable_binary_caches() : TWIN_ERR_IO;
    if (status == TWIN_OK && strchr(layer, ':')) {
        status = twin_fail(TWIN_ERR_IO, "OPENCL_LAYERS cannot hold the colon in %s", layer);
    }
    if (status == TWIN_OK && needs_vendors_copy()) {
        status = copy_vendors(&arena, folder, layer);
    }
    status = status == TWIN_OK ? append_layer("OPENCL_LAYERS", layer) : status;
    status = status == TWIN_OK ? append_layer("OCL_ICD_FILENAMES", layer) : status;
    twin_arena_release(&arena);
    return status;
}
