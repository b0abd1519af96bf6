/* A context and a queue on the twin's driver, for one test. */
#include "tests/unit/api/icd/fixture.h"

#include <semaphore.h>
#include <stdio.h>
#include <time.h>

icd_fixture icd;

static void keep_message(const char *text, const void *details, size_t size, void *user_data)
{
    (void)details;
    (void)size;
    (void)user_data;
    snprintf(icd.message, sizeof icd.message, "%s", text);
}

void icd_find_platform(void)
{
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/cltwin.icd", 1);
    OK(clGetPlatformIDs(1, &icd.platform, NULL));
}

void icd_open(void)
{
    if (!icd.platform) {
        icd_find_platform();
    }
    OK(clGetDeviceIDs(icd.platform, CL_DEVICE_TYPE_ALL, 1, &icd.device, NULL));
    icd.context = clCreateContext(NULL, 1, &icd.device, keep_message, NULL, &icd.code);
    OK(icd.code);
    icd.queue = clCreateCommandQueue(icd.context, icd.device, CL_QUEUE_PROFILING_ENABLE, &icd.code);
    OK(icd.code);
}

static void signal_end(cl_context context, void *semaphore)
{
    (void)context;
    sem_post(semaphore);
}

void icd_close(void)
{
    /* The driver's thread may be the last to let go. */
    static sem_t ended;
    sem_init(&ended, 0, 0);
    OK(clSetContextDestructorCallback(icd.context, signal_end, &ended));
    OK(clReleaseCommandQueue(icd.queue));
    OK(clReleaseContext(icd.context));
    const struct timespec deadline = {time(NULL) + 30, 0};
    cr_assert_eq(sem_timedwait(&ended, &deadline), 0, "something still holds the context");
}

cl_mem icd_buffer(size_t size, const void *bytes)
{
    cl_mem_flags flags = bytes ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem buffer = clCreateBuffer(icd.context, flags, size, (void *)bytes, &icd.code);
    OK(icd.code);
    return buffer;
}

void icd_read(cl_mem buffer, size_t size, void *out)
{
    OK(clEnqueueReadBuffer(icd.queue, buffer, CL_TRUE, 0, size, out, 0, NULL, NULL));
}

cl_program icd_source(const char *text)
{
    cl_program program = clCreateProgramWithSource(icd.context, 1, &text, NULL, &icd.code);
    OK(icd.code);
    return program;
}

const char *icd_log(cl_program program)
{
    static char log[4096];
    OK(clGetProgramBuildInfo(program, icd.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

cl_kernel icd_kernel_of(cl_program program)
{
    cl_kernel kernel = clCreateKernel(program, "k", &icd.code);
    OK(icd.code);
    OK(clReleaseProgram(program));
    return kernel;
}

cl_kernel icd_kernel(const char *text, const char *options)
{
    cl_program program = icd_source(text);
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return icd_kernel_of(program);
}

cl_int icd_answer(cl_kernel kernel)
{
    cl_int answer = -1;
    cl_mem buffer = icd_buffer(sizeof answer, &answer);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    OK(clEnqueueTask(icd.queue, kernel, 0, NULL, NULL));
    icd_read(buffer, sizeof answer, &answer);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
    return answer;
}
