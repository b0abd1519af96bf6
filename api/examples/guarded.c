/* An ordinary OpenCL program. Linked with cltwin::OpenCL, it is right whatever the driver does. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <cltwin_opencl.h>

#include <inttypes.h>
#include <stdio.h>

static void note(const twin_fallback *fallback, void *user)
{
    (void)user;
    fprintf(stderr, "the device was not relied on: %s\n", fallback->message);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL) != CL_SUCCESS) {
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

    /* These two are optional. */
    clSetFallbackCallbackTWIN_fn set_callback =
        (clSetFallbackCallbackTWIN_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clSetFallbackCallbackTWIN");
    clGetLaunchCountsTWIN_fn get_counts =
        (clGetLaunchCountsTWIN_fn)clGetExtensionFunctionAddressForPlatform(platform,
                                                                           "clGetLaunchCountsTWIN");
    set_callback(context, note, NULL);

    const char *source =
        "kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "square", NULL);
    cl_int values[] = {1, 2, 3, 4};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){4}, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);

    twin_counts counts = {0};
    get_counts(context, sizeof counts, &counts);
    printf("%d %d %d %d: %" PRIu64 " verified, %" PRIu64 " unverified, %" PRIu64 " fallen back\n",
           values[0], values[1], values[2], values[3], counts.verified, counts.unverified,
           counts.fallen_back);

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return values[3] != 16;
}
