/* cltwin's extension to OpenCL: what the guarded driver tells an application of its launches.
 *
 * Get each function from clGetExtensionFunctionAddressForPlatform(). It is NULL where the platform
 * is not guarded. */
#ifndef CLTWIN_OPENCL_H
#define CLTWIN_OPENCL_H

#include "cltwin.h"

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/** "clSetFallbackCallbackTWIN": has `function`, which may be NULL, called each time that the twin
 * stands in or a launch is not guarded. It runs inside a later call on the context, or on a thread
 * of the driver's, and must not call OpenCL. */
typedef cl_int(CL_API_CALL *clSetFallbackCallbackTWIN_fn)(cl_context context,
                                                          twin_fallback_function function,
                                                          void *user);

/** "clGetLaunchCountsTWIN": the context's launches so far. `size` is sizeof *counts. */
typedef cl_int(CL_API_CALL *clGetLaunchCountsTWIN_fn)(cl_context context, size_t size,
                                                      twin_counts *counts);

#ifdef __cplusplus
}
#endif

#endif
