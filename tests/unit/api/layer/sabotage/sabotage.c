/* A loader layer that makes a real driver fail. The faults that this causes are simulated.
 *
 * $SABOTAGE is "build" for every build, compile and link, or else what befalls each launch of the
 * kernel `bump`: "refuse", "crash" or "hang". With "crash-once", only a process's third one does.
 *
 * With "kill", each launch of any kernel in a worker of the guarded driver adds a dot to the file
 * $SABOTAGE_LOG. The launch that makes $SABOTAGE_AT of them kills its process while the kernel
 * runs, and adds a K. */
#include "tests/tools/support/layer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_asked(const char *fault)
{
    const char *asked = getenv("SABOTAGE");
    return asked && strcmp(asked, fault) == 0;
}

static cl_int CL_API_CALL fail_build(cl_program program, cl_uint count, const cl_device_id *devices,
                                     const char *options,
                                     void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    (void)program, (void)count, (void)devices, (void)options, (void)notify, (void)data;
    return CL_BUILD_PROGRAM_FAILURE;
}

static cl_int CL_API_CALL fail_compile(cl_program program, cl_uint count,
                                       const cl_device_id *devices, const char *options,
                                       cl_uint header_count, const cl_program *headers,
                                       const char **names,
                                       void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    (void)header_count, (void)headers, (void)names;
    fail_build(program, count, devices, options, notify, data);
    return CL_COMPILE_PROGRAM_FAILURE;
}

static cl_int CL_API_CALL spoil_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, cl_uint count, const cl_event *waits,
                                       cl_event *event)
{
    static unsigned launches;
    char name[64] = "";
    below->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    bool is_victim = strcmp(name, "bump") == 0;
    if (is_victim && is_asked("refuse")) {
        return CL_OUT_OF_RESOURCES;
    }
    if (is_victim && (is_asked("crash") || (is_asked("crash-once") && ++launches == 3))) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    cl_event never = NULL;
    if (is_victim && is_asked("hang")) {
        cl_context context = NULL;
        below->clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, (void *)&context, NULL);
        never = below->clCreateUserEvent(context, NULL);
    }
    return below->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local,
                                         never ? 1 : count, never ? &never : waits, event);
}

static cl_int CL_API_CALL count_and_kill(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                                         const size_t *offset, const size_t *global,
                                         const size_t *local, cl_uint count, const cl_event *waits,
                                         cl_event *event)
{
    const char *path = getenv("SABOTAGE_LOG"), *at = getenv("SABOTAGE_AT");
    cl_int code = below->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, count,
                                                waits, event);
    int log =
        path && getenv("CLTWIN_IN_GUARD") ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    if (log < 0) {
        return code;
    }
    if (write(log, ".", 1) == 1 && at && lseek(log, 0, SEEK_CUR) == strtol(at, NULL, 10) &&
        write(log, "K", 1) == 1) {
        below->clFlush(queue);
        raise(SIGKILL);
    }
    close(log);
    return code;
}

static void layer_install(cl_icd_dispatch *own)
{
    own->clBuildProgram = is_asked("build") ? fail_build : NULL;
    own->clCompileProgram = is_asked("build") ? fail_compile : NULL;
    own->clEnqueueNDRangeKernel = is_asked("kill") ? count_and_kill : spoil_launch;
}
