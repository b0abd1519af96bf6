#include "tests/unit/api/host/host.h"

#include "triple.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ITEMS = 8192, /* enough for threads */
    HANG_SECONDS = 120
};

static const char *source =
    "kernel void triple(global int *a) { a[get_global_id(0)] = 3 * (int)get_global_id(0); }";

void host_set_up(void)
{
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/cltwin.icd", 1);
    setenv("OMP_NUM_THREADS", "4", 1);
    setenv("OMP_WAIT_POLICY", "passive", 1);
    setenv("CLTWIN_TRUST", "0", 1);
}

static bool is_right(const int *values)
{
    for (int i = 0; i < ITEMS; i++) {
        if (values[i] != 3 * i) {
            return false;
        }
    }
    return true;
}

static bool launch(const twin_context_options *options, twin_engine engine)
{
    int values[ITEMS];
    twin_context *context = NULL;
    twin_program *program = NULL;
    twin_kernel *kernel = NULL;
    twin_buffer *buffer = NULL;
    const bool failed =
        twin_context_create(&context, options) ||
        (engine == TWIN_ENGINE_EMBEDDED
             ? twin_program_create_embedded(&program, context, &triple, NULL)
             : twin_program_create(&program, context, source, NULL)) ||
        twin_kernel_create(&kernel, program, "triple") ||
        twin_buffer_create(&buffer, context, sizeof values, NULL) ||
        twin_kernel_set(kernel, "a", twin_arg_buffer(buffer)) ||
        twin_kernel_launch(kernel, &(twin_range){1, .global = {ITEMS}, .local = {64}}, NULL) ||
        twin_buffer_read(buffer, 0, sizeof values, values);
    if (failed) {
        fprintf(stderr, "%s\n", twin_last_error());
    }
    const twin_run *run = failed ? NULL : twin_kernel_last_run(kernel);
    const bool right = run && is_right(values) && (!engine || run->engine == engine) &&
                       (options->mode != TWIN_MODE_BOTH || run->verdict == TWIN_VERDICT_MATCH);
    twin_buffer_destroy(buffer);
    twin_kernel_destroy(kernel);
    twin_program_destroy(program);
    twin_context_destroy(context);
    return right;
}

static const twin_context_options on_host = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);

bool host_launch(const twin_context_options *options)
{
    return launch(options, TWIN_ENGINE_NONE);
}

bool host_launch_compiled(void)
{
    return launch(&on_host, TWIN_ENGINE_COMPILED);
}

bool host_launch_interpreted(void)
{
    setenv("CLTWIN_ENGINE", "interpreted", 1);
    const bool right = launch(&on_host, TWIN_ENGINE_INTERPRETED);
    unsetenv("CLTWIN_ENGINE");
    return right;
}

bool host_launch_embedded(void)
{
    return launch(&on_host, TWIN_ENGINE_EMBEDDED);
}

bool host_launch_checked(void)
{
    return host_launch(&(twin_context_options)TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_BOTH));
}

bool host_launch_isolated(void)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    options.flags = TWIN_ISOLATE;
    return host_launch(&options);
}

/* A call on a null object fails, so only the result needs checking. The launch waits for a user
 * event, which hands it to the driver's own thread. */
bool host_launch_on_driver(void)
{
    int values[ITEMS] = {0};
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "triple", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, sizeof values, NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 1, &gate, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return is_right(values);
}

static void count_thread(void *count)
{
    ++*(atomic_int *)count;
}

bool host_use_openmp(void)
{
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) =
        (__typeof__(parallel))dlsym(dlopen(TWIN_OPENMP_LIBRARY, RTLD_NOW), "GOMP_parallel");
    atomic_int count = 0;
    parallel(count_thread, &count, 2, 0);
    return count == 2;
}

bool host_in_child(bool (*work)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        _exit(work() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int ending = -1;
    return child > 0 && waitpid(child, &ending, 0) == child && ending == 0;
}
