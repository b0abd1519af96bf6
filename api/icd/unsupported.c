/* The optional parts of OpenCL that the device lacks. Each call gives the answer that the
 * specification's appendix "OpenCL 3.0 Backwards Compatibility", or its extension, asks for. Those
 * that only return a common error code are in dispatch.c. */
#include "api/icd/context.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

/* Sub-devices and built-in kernels. */

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    return twin_icd_is(in_device, TWIN_ICD_DEVICE) ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret)
{
    cl_int code = twin_icd_is(context, TWIN_ICD_CONTEXT)
                      ? twin_icd_check_devices(context, num_devices, device_list)
                      : CL_INVALID_CONTEXT;
    return twin_icd_created(NULL, code == CL_SUCCESS ? CL_INVALID_VALUE : code, errcode_ret);
}

/* Pipes. */

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size,
                    cl_uint pipe_max_packets, const cl_pipe_properties *properties,
                    cl_int *errcode_ret)
{
    return twin_icd_created(NULL, CL_INVALID_OPERATION, errcode_ret);
}

/* Sharing with OpenGL and EGL. A context that is made from theirs is a real driver's. */

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj,
                            cl_int *errcode_ret)
{
    return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                             cl_GLint miplevel, cl_GLuint texture, cl_int *errcode_ret)
{
    return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
}

cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *errcode_ret)
{
    return twin_icd_created(NULL, CL_INVALID_CONTEXT, errcode_ret);
}

cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR egldisplay,
                               CLeglImageKHR eglimage, cl_mem_flags flags,
                               const cl_egl_image_properties_khr *properties, cl_int *errcode_ret)
{
    return twin_icd_created(NULL, CL_INVALID_OPERATION, errcode_ret);
}

cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                                     cl_int *errcode_ret)
{
    return twin_icd_created(NULL, CL_INVALID_OPERATION, errcode_ret);
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
