/* The library and the driver in several threads at once, for `scripts/test threads`. Separate
 * contexts share the cache, trust records, OpenMP and the list of child processes. The threads of
 * one OpenCL context share its program and its queue too. */
#include "core/file.h"
#include "tests/unit/api/host/host.h"

#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 3,
    LARGE_INTS = 1 << 20 /* enough for the driver to copy with threads */
};

static bool has_failed;

static void *call(void *work)
{
    return (*(bool (**)(void))work)() ? work : NULL;
}

static void expect_in_threads(const char *name, bool (*work)(void))
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, call, (void *)&work) != 0) {
            abort();
        }
    }
    for (size_t i = 0; i < THREADS; i++) {
        void *right;
        pthread_join(threads[i], &right);
        printf("%s, thread %zu: %s\n", name, i, right ? "right" : "WRONG");
        has_failed |= !right;
    }
}

static bool launch_on_host(void)
{
    return host_launch(&(twin_context_options)TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST));
}

static bool launch_guarded(void)
{
    return host_launch(&(twin_context_options)TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT));
}

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static atomic_int callbacks;

static void CL_CALLBACK count_callback(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    callbacks++;
}

static bool use_shared_queue(void)
{
    int last = 0;
    cl_event done = NULL;
    cl_kernel kernel = clCreateKernel(program, "count", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, LARGE_INTS * sizeof(int), NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    clEnqueueFillBuffer(queue, buffer, &(int){6}, sizeof(int), 0, LARGE_INTS * sizeof(int), 0, NULL,
                        NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){LARGE_INTS}, NULL, 1, &gate, &done);
    clSetEventCallback(done, CL_RUNNING, count_callback, NULL);
    clReleaseKernel(kernel);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, (LARGE_INTS - 1) * sizeof(int), sizeof last, &last,
                        0, NULL, NULL);
    clReleaseEvent(done);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    return last == 7;
}

static void share_one_context(void)
{
    const char *source = "kernel void count(global int *a) { a[get_global_id(0)]++; }";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    expect_in_threads("one queue of the driver", use_shared_queue);
    has_failed |= callbacks != THREADS;
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

int main(void)
{
    twin_arena arena = {0};
    const char *cache = NULL;
    if (twin_folder_create_temporary(&arena, &cache) != TWIN_OK) {
        return EXIT_FAILURE;
    }
    host_set_up();
    setenv("CLTWIN_CACHE_DIR", cache, 1);
    unsetenv("CLTWIN_TRUST");
    expect_in_threads("an empty cache", host_launch_compiled);
    expect_in_threads("embedded twins", host_launch_embedded);
    setenv("CLTWIN_ENGINE", "interpreted", 1);
    expect_in_threads("interpreted twins", launch_on_host);
    unsetenv("CLTWIN_ENGINE");
    expect_in_threads("instrumented twins", host_launch_checked);
    expect_in_threads("trust records", launch_guarded);
    expect_in_threads("workers", host_launch_isolated);
    expect_in_threads("contexts of the driver", host_launch_on_driver);
    share_one_context();
    twin_folder_remove(cache);
    twin_arena_release(&arena);
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
