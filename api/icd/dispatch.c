/* The table through which the ICD loader reaches the driver. */
#include "api/icd/platform.h"

/* These serve the features that the device lacks. They ignore their arguments, so each fits many
 * entries. No loader outside Windows calls those of Direct3D. */
#define DEFINE_REFUSAL(name, code)                                                                 \
    static cl_int name(void)                                                                       \
    {                                                                                              \
        return code;                                                                               \
    }

DEFINE_REFUSAL(refuse, CL_INVALID_OPERATION)
DEFINE_REFUSAL(refuse_context, CL_INVALID_CONTEXT)
DEFINE_REFUSAL(refuse_gl_object, CL_INVALID_GL_OBJECT)
DEFINE_REFUSAL(refuse_memory, CL_INVALID_MEM_OBJECT)
DEFINE_REFUSAL(refuse_value, CL_INVALID_VALUE)

static void *create_nothing(void)
{
    return NULL;
}

const cl_icd_dispatch twin_icd_dispatch = {
#define FUNCTION(name, implementation) .name = (void *)(implementation),
#include "api/icd/functions.def"

    .clGetDeviceIDsFromD3D10KHR = (void *)refuse,
    .clCreateFromD3D10BufferKHR = (void *)create_nothing,
    .clCreateFromD3D10Texture2DKHR = (void *)create_nothing,
    .clCreateFromD3D10Texture3DKHR = (void *)create_nothing,
    .clEnqueueAcquireD3D10ObjectsKHR = (void *)refuse,
    .clEnqueueReleaseD3D10ObjectsKHR = (void *)refuse,
    .clGetDeviceIDsFromD3D11KHR = (void *)refuse,
    .clCreateFromD3D11BufferKHR = (void *)create_nothing,
    .clCreateFromD3D11Texture2DKHR = (void *)create_nothing,
    .clCreateFromD3D11Texture3DKHR = (void *)create_nothing,
    .clCreateFromDX9MediaSurfaceKHR = (void *)create_nothing,
    .clEnqueueAcquireD3D11ObjectsKHR = (void *)refuse,
    .clEnqueueReleaseD3D11ObjectsKHR = (void *)refuse,
    .clGetDeviceIDsFromDX9MediaAdapterKHR = (void *)refuse,
    .clEnqueueAcquireDX9MediaSurfacesKHR = (void *)refuse,
    .clEnqueueReleaseDX9MediaSurfacesKHR = (void *)refuse,
};
