/* The entry points of a loader layer of the tests. Its one file includes this, and defines
 * layer_install(). */
#ifndef TWIN_TESTS_SUPPORT_LAYER_H
#define TWIN_TESTS_SUPPORT_LAYER_H

#include <CL/cl_layer.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

static const cl_icd_dispatch *below;

/* Fills in the calls that the layer takes. */
static void layer_install(cl_icd_dispatch *own);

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
    static cl_icd_dispatch own;
    const cl_uint own_entries = sizeof own / sizeof(void *);
    below = target_dispatch;
    layer_install(&own);
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

/* Current loaders call this instead. Debian 12's headers lack it. */
EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint, const cl_icd_dispatch *, cl_uint *,
                                                    const cl_icd_dispatch **,
                                                    const cl_properties *);

EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                    const cl_icd_dispatch *target_dispatch,
                                                    cl_uint *num_entries_ret,
                                                    const cl_icd_dispatch **layer_dispatch_ret,
                                                    const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

#endif
