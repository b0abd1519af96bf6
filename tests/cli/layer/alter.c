/* A loader layer that makes a real driver compute wrongly: in each source, it replaces the first
 * $ALTER_FROM with $ALTER_TO. The faults that this causes are simulated.
 *
 * With $ALTER_KEEP_OPTIMISING it also drops a final -cl-opt-disable, so that questioning a device
 * finds the first build in the driver's cache. */
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

static const cl_icd_dispatch *below;
static cl_icd_dispatch own;

static cl_program CL_API_CALL create_altered(cl_context context, cl_uint count,
                                             const char **strings, const size_t *lengths,
                                             cl_int *error)
{
    const char *from = getenv("ALTER_FROM");
    const char *to = getenv("ALTER_TO");
    size_t length = lengths && lengths[0] ? lengths[0] : strlen(strings[0]);
    const char *found = from && to ? memmem(strings[0], length, from, strlen(from)) : NULL;
    if (!found) {
        return below->clCreateProgramWithSource(context, count, strings, lengths, error);
    }
    size_t before = (size_t)(found - strings[0]);
    char *text = NULL;
    if (asprintf(&text, "%.*s%s%.*s", (int)before, strings[0], to,
                 (int)(length - before - strlen(from)), found + strlen(from)) < 0) {
        abort();
    }
    for (cl_uint i = 1; i < count; i++) {
        char *earlier = text;
        size_t more = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        if (asprintf(&text, "%s%.*s", earlier, (int)more, strings[i]) < 0) {
            abort();
        }
        free(earlier);
    }
    cl_program program =
        below->clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, error);
    free(text);
    return program;
}

static cl_int CL_API_CALL build_optimised(cl_program program, cl_uint count,
                                          const cl_device_id *devices, const char *options,
                                          void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    const char *given = options ? options : "";
    const char *found = strstr(given, "-cl-opt-disable");
    char *kept = strndup(given, found ? (size_t)(found - given) : strlen(given));
    cl_int code = below->clBuildProgram(program, count, devices, kept, notify, data);
    free(kept);
    return code;
}

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                         void *param_value, size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version)) {
        return CL_INVALID_VALUE;
    }
    if (param_value) {
        memcpy(param_value, &version, sizeof version);
    }
    if (param_value_size_ret) {
        *param_value_size_ret = sizeof version;
    }
    return CL_SUCCESS;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint own_entries = sizeof own / sizeof(void *);
    below = target_dispatch;
    own.clCreateProgramWithSource = create_altered;
    own.clBuildProgram = getenv("ALTER_KEEP_OPTIMISING") ? build_optimised : NULL;
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
