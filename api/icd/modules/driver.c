/* The entry points by which an ICD loader finds a driver. The build makes both drivers from it. */
#include "api/icd/platform.h"

const bool twin_icd_is_guarded = TWIN_ICD_IS_GUARDED;

TWIN_API cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                       cl_uint *num_platforms)
{
    return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

TWIN_API void *clGetExtensionFunctionAddress(const char *func_name)
{
    return twin_icd_find_extension(func_name);
}
