/* An OpenCL program that links no loader. It opens each one that its command line names, launches
 * `bump` once through it, prints the result, which should be 11, and closes it before the next. */
#include "tests/unit/api/layer/loaders/mock.h"

#include <dlfcn.h>
#include <stdio.h>

static const cl_icd_dispatch *start_real(void *loader, cl_platform_id *platform)
{
    static cl_icd_dispatch cl;
#define FIND(name) (cl.name = dlsym(loader, #name))
    FIND(clGetPlatformIDs), FIND(clGetDeviceIDs), FIND(clCreateContext), FIND(clCreateCommandQueue);
    FIND(clCreateProgramWithSource), FIND(clBuildProgram), FIND(clCreateKernel);
    FIND(clCreateBuffer), FIND(clSetKernelArg), FIND(clEnqueueTask), FIND(clEnqueueReadBuffer);
    FIND(clReleaseMemObject), FIND(clReleaseKernel), FIND(clReleaseProgram);
    FIND(clReleaseCommandQueue), FIND(clReleaseContext), FIND(clGetExtensionFunctionAddress);
    if (cl.clGetPlatformIDs(1, platform, NULL) != CL_SUCCESS) {
        return NULL;
    }
    /* ocl-icd crashes on this if a driver with no platform was loaded before PoCL. */
    cl.clGetExtensionFunctionAddress("clAbsentPOCL");
    return &cl;
}

static cl_int launch(const cl_icd_dispatch *cl, cl_platform_id platform)
{
    const char *source = "kernel void bump(global int *out) { out[0] += 10; }";
    cl_device_id device = NULL;
    cl_int value = 1;
    cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = cl->clCreateKernel(program, "bump", NULL);
    cl_mem buffer = cl->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
    cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    cl->clEnqueueTask(queue, kernel, 0, NULL, NULL);
    cl->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    cl->clReleaseMemObject(buffer);
    cl->clReleaseKernel(kernel);
    cl->clReleaseProgram(program);
    cl->clReleaseCommandQueue(queue);
    cl->clReleaseContext(context);
    return value;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *loader = dlopen(argv[i], RTLD_NOW);
        if (!loader) {
            puts(dlerror());
            return 1;
        }
        __typeof__(&mock_start) start_mock = dlsym(loader, "mock_start");
        cl_platform_id platform = NULL;
        const cl_icd_dispatch *cl =
            start_mock ? start_mock(&platform) : start_real(loader, &platform);
        if (!cl) {
            puts("no platform");
            return 1;
        }
        printf("result %d\n", launch(cl, platform));
        /* Debian's loader frees nothing when it is closed, which LeakSanitizer would report. */
        if (i + 1 < argc) {
            dlclose(loader);
        }
    }
    return 0;
}
