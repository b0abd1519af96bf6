/* A mock ICD loader, for the kinds that Debian 12 lacks. Like Khronos's, it takes libraries from
 * OCL_ICD_FILENAMES and then .icd files from the folder OCL_ICD_VENDORS.
 *
 * With MOCK_HAS_LAYERS it is like the loaders of 2026: it drops a layer that lacks
 * clInitLayerWithProperties, and calls clDeinitLayer when it is unloaded. Without, it is like the
 * CUDA toolkit's: it has no layers, and puts no slash after the folder. */
#include "tests/unit/api/layer/loaders/mock.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static const cl_icd_dispatch *top;

static void add_driver(const char *name)
{
    void *library = dlopen(name, RTLD_NOW);
    void *(*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (list && !platform && list(1, &platform, NULL) == CL_SUCCESS) {
        top = *(const cl_icd_dispatch **)platform;
    } else if (library) {
        dlclose(library);
    }
}

static void add_icd_file(const char *folder, const char *name)
{
    char path[4096], library[4096];
    snprintf(path, sizeof path, "%s%s%s", folder, MOCK_HAS_LAYERS ? "/" : "", name);
    FILE *file = strstr(name, ".icd") ? fopen(path, "r") : NULL;
    if (file && fgets(library, sizeof library, file)) {
        library[strcspn(library, "\n")] = '\0';
        add_driver(library);
    }
    if (file) {
        fclose(file);
    }
}

static void add_each(const char *variable, void (*add)(const char *name))
{
    const char *value = getenv(variable);
    char *names = strdup(value ? value : ""), *rest = names;
    for (const char *name; (name = strsep(&rest, ":"));) {
        if (*name) {
            add(name);
        }
    }
    free(names);
}

#if MOCK_HAS_LAYERS
static struct {
    void *library;
    cl_icd_dispatch table;
} layers[4];
static size_t layer_count;

static void add_layer(const char *name)
{
    void *library = dlopen(name, RTLD_NOW);
    cl_int (*init)(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **,
                   const cl_properties *) =
        library ? dlsym(library, "clInitLayerWithProperties") : NULL;
    const cl_icd_dispatch *own = NULL;
    cl_uint count = 0;
    if (!init || !top ||
        init(sizeof *top / sizeof(void *), top, &count, &own, NULL) != CL_SUCCESS) {
        return;
    }
    layers[layer_count].library = library;
    layers[layer_count].table = *top;
    top = &layers[layer_count++].table;
    for (cl_uint i = 0; i < count; i++) {
        if (((void *const *)own)[i]) {
            ((void **)top)[i] = ((void *const *)own)[i];
        }
    }
}

__attribute__((destructor)) static void unload_layers(void)
{
    while (layer_count) {
        void *library = layers[--layer_count].library;
        cl_int (*deinit)(void) = dlsym(library, "clDeinitLayer");
        if (deinit && deinit() != CL_SUCCESS) {
            abort();
        }
        dlclose(library);
    }
}
#endif

const cl_icd_dispatch *mock_start(cl_platform_id *out)
{
    if (!top) {
        add_each("OCL_ICD_FILENAMES", add_driver);
        add_each("MOCK_OWN_DRIVERS", add_driver); /* as conda's loader has a folder of its own */
        const char *folder = getenv("OCL_ICD_VENDORS");
        DIR *entries = folder ? opendir(folder) : NULL;
        for (const struct dirent *entry; entries && (entry = readdir(entries));) {
            add_icd_file(folder, entry->d_name);
        }
        if (entries) {
            closedir(entries);
        }
#if MOCK_HAS_LAYERS
        add_each("OPENCL_LAYERS", add_layer);
#endif
    }
    *out = platform;
    return top;
}
