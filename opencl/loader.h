/* The OpenCL functions that we call, from an ICD loader opened at run time, and their errors. */
#ifndef TWIN_OPENCL_LOADER_H
#define TWIN_OPENCL_LOADER_H

#include "core/status.h"

/* Only OpenCL 1.2's functions are called, since every driver has those. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* clang-format off */
#define TWIN_CL_FUNCTIONS(X)                                                                       \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext)         \
    X(ReleaseContext) X(CreateCommandQueue) X(ReleaseCommandQueue) X(Finish) X(CreateBuffer)       \
    X(GetSupportedImageFormats) X(Flush)                                                           \
    X(CreateSubBuffer) X(CreateImage) X(ReleaseMemObject) X(CreateSampler) X(ReleaseSampler)       \
    X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueCopyBuffer) X(EnqueueReadImage)            \
    X(CreateProgramWithSource) X(BuildProgram) X(CompileProgram) X(LinkProgram)                    \
    X(GetProgramBuildInfo) X(ReleaseProgram) X(CreateKernel) X(ReleaseKernel)                      \
    X(GetKernelWorkGroupInfo) X(SetKernelArg) X(EnqueueNDRangeKernel) X(WaitForEvents)             \
    X(GetEventProfilingInfo) X(ReleaseEvent) X(EnqueueCopyBufferRect) X(SetEventCallback)
/* clang-format on */

typedef struct twin_cl {
#define TWIN_CL_FIELD(name) __typeof__ (&cl##name)(name);
    TWIN_CL_FUNCTIONS(TWIN_CL_FIELD)
#undef TWIN_CL_FIELD
} twin_cl;

/* Names a loader to try before libOpenCL.so.1. The layer gives its workers the program's own. */
#define TWIN_LOADER_VARIABLE "CLTWIN_LOADER"

/* NULL where there is no usable loader. It stays loaded, since drivers do not survive unloading. */
const twin_cl *twin_cl_load(void);

/* TWIN_OK for CL_SUCCESS. Otherwise a failure that gives the call, and the code with its name. */
twin_status twin_cl_check(const char *call, cl_int code);

#endif
