/* Fails OpenCL calls as badly as a driver might: a launch or a write that reports an error has run
 * all the same, and a read leaves rubbish.
 *
 * A worker cannot be steered by a test, so there are variables too. clFinish waits for
 * $FAILING_DELAY seconds, and with $FAILING_BUILD_CRASHES a build crashes. Each of $FAILING_WRITE,
 * $FAILING_READ and $FAILING_LAUNCH numbers one call, which silently writes half, silently flips a
 * bit, or fails. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "tests/unit/api/runtime/fallback/layer/failing.h"

#include "tests/tools/support/layer.h"

#include <signal.h>
#include <unistd.h>

EXPORT failing_control failing_state;

static bool strikes(const char *name)
{
    failing_control *state = &failing_state;
    bool counts = !state->only || strcmp(state->only, name) == 0;
    state->calls += counts;
    if (counts && state->calls == state->fail_at) {
        state->failed = name;
        return true;
    }
    return state->failed && state->stays_failed;
}

static bool is_numbered(const char *variable, long *calls)
{
    const char *number = getenv(variable);
    return number && ++*calls == strtol(number, NULL, 10);
}

static cl_int outcome(const char *name, cl_int code)
{
    return strikes(name) ? CL_OUT_OF_RESOURCES : code;
}

/* The arguments are lists in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALL(name, parameters, arguments)                                                          \
    static cl_int CL_API_CALL failing_##name parameters                                            \
    {                                                                                              \
        return outcome(#name, below->name arguments);                                              \
    }

#define QUERY(name, parameters, arguments)                                                         \
    static cl_int CL_API_CALL failing_##name parameters                                            \
    {                                                                                              \
        return strikes(#name) ? CL_OUT_OF_HOST_MEMORY : below->name arguments;                     \
    }

#define CREATE(type, name, failure, parameters, arguments)                                         \
    static type CL_API_CALL failing_##name parameters                                              \
    {                                                                                              \
        *error = failure;                                                                          \
        type object = strikes(#name) ? NULL : below->name arguments;                               \
        failing_state.objects += object != NULL;                                                   \
        return object;                                                                             \
    }

#define RELEASE(name, type)                                                                        \
    static cl_int CL_API_CALL failing_##name(type object)                                          \
    {                                                                                              \
        failing_state.objects--;                                                                   \
        return outcome(#name, below->name(object));                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define ANSWER size_t size, void *value, size_t *size_out
#define EVENTS cl_uint count, const cl_event *events, cl_event *event

/* clang-format off */
QUERY(clGetPlatformIDs, (cl_uint room, cl_platform_id *ids, cl_uint *count), (room, ids, count))
QUERY(clGetPlatformInfo, (cl_platform_id id, cl_platform_info what, ANSWER),
      (id, what, size, value, size_out))
QUERY(clGetDeviceIDs,
      (cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count),
      (id, type, room, ids, count))
QUERY(clGetDeviceInfo, (cl_device_id id, cl_device_info what, ANSWER),
      (id, what, size, value, size_out))
QUERY(clGetProgramBuildInfo,
      (cl_program program, cl_device_id id, cl_program_build_info what, ANSWER),
      (program, id, what, size, value, size_out))
QUERY(clGetKernelWorkGroupInfo,
      (cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info what, ANSWER),
      (kernel, id, what, size, value, size_out))
QUERY(clGetEventProfilingInfo, (cl_event event, cl_profiling_info what, ANSWER),
      (event, what, size, value, size_out))
QUERY(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
      (kernel, index, size, value))

CREATE(cl_context, clCreateContext, CL_DEVICE_NOT_AVAILABLE,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
        void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user,
        cl_int *error),
       (properties, count, ids, notify, user, error))
CREATE(cl_command_queue, clCreateCommandQueue, CL_OUT_OF_RESOURCES,
       (cl_context context, cl_device_id id, cl_command_queue_properties properties, cl_int *error),
       (context, id, properties, error))
CREATE(cl_mem, clCreateBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE,
       (cl_context context, cl_mem_flags flags, size_t size, void *bytes, cl_int *error),
       (context, flags, size, bytes, error))
CREATE(cl_mem, clCreateSubBuffer, CL_MEM_OBJECT_ALLOCATION_FAILURE,
       (cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *part,
        cl_int *error),
       (whole, flags, type, part, error))
CREATE(cl_program, clCreateProgramWithSource, CL_OUT_OF_HOST_MEMORY,
       (cl_context context, cl_uint count, const char **texts, const size_t *lengths,
        cl_int *error),
       (context, count, texts, lengths, error))
CREATE(cl_kernel, clCreateKernel, CL_OUT_OF_RESOURCES,
       (cl_program program, const char *name, cl_int *error), (program, name, error))

RELEASE(clReleaseContext, cl_context)
RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseMemObject, cl_mem)
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)
RELEASE(clReleaseEvent, cl_event)

CALL(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))
CALL(clEnqueueCopyBufferRect,
     (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_at, const size_t *to_at,
      const size_t *extent, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice,
      EVENTS),
     (queue, from, to, from_at, to_at, extent, from_row, from_slice, to_row, to_slice, count,
      events, event))
/* clang-format on */

static cl_int CL_API_CALL failing_clFinish(cl_command_queue queue)
{
    const char *delay = getenv("FAILING_DELAY");
    if (delay) {
        sleep((unsigned)strtoul(delay, NULL, 10));
    }
    return outcome("clFinish", below->clFinish(queue));
}

static cl_int CL_API_CALL failing_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer,
                                                      cl_bool waits, size_t at, size_t size,
                                                      void *bytes, EVENTS)
{
    if (strikes("clEnqueueReadBuffer")) {
        memset(bytes, 0xA5, size);
        return CL_OUT_OF_RESOURCES;
    }
    static long calls;
    cl_int code =
        below->clEnqueueReadBuffer(queue, buffer, waits, at, size, bytes, count, events, event);
    *(unsigned char *)bytes ^= is_numbered("FAILING_READ", &calls) ? 64 : 0;
    return code;
}

static cl_int CL_API_CALL failing_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer,
                                                       cl_bool waits, size_t at, size_t size,
                                                       const void *bytes, EVENTS)
{
    static long calls;
    size /= is_numbered("FAILING_WRITE", &calls) ? 2 : 1;
    return outcome(
        "clEnqueueWriteBuffer",
        below->clEnqueueWriteBuffer(queue, buffer, waits, at, size, bytes, count, events, event));
}

static cl_int CL_API_CALL failing_clBuildProgram(cl_program program, cl_uint count,
                                                 const cl_device_id *ids, const char *options,
                                                 void(CL_CALLBACK *notify)(cl_program, void *),
                                                 void *user)
{
    if (getenv("FAILING_BUILD_CRASHES")) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    return strikes("clBuildProgram")
               ? CL_OUT_OF_HOST_MEMORY
               : below->clBuildProgram(program, count, ids, options, notify, user);
}

static cl_int CL_API_CALL failing_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                                                         cl_uint dims, const size_t *offset,
                                                         const size_t *global, const size_t *local,
                                                         EVENTS)
{
    static long calls;
    bool fails = is_numbered("FAILING_LAUNCH", &calls) || strikes("clEnqueueNDRangeKernel");
    cl_int code = below->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local, count,
                                                events, fails ? NULL : event);
    if (fails) {
        below->clFinish(queue);
        return CL_OUT_OF_RESOURCES;
    }
    failing_state.objects += code == CL_SUCCESS && event;
    return code;
}

/* clang-format off */
#define TAKEN(X)                                                                                   \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                  \
    X(clGetProgramBuildInfo) X(clGetKernelWorkGroupInfo) X(clGetEventProfilingInfo)                \
    X(clSetKernelArg) X(clBuildProgram) X(clCreateContext) X(clCreateCommandQueue)                 \
    X(clCreateBuffer) X(clCreateSubBuffer) X(clCreateProgramWithSource) X(clCreateKernel)          \
    X(clReleaseContext) X(clReleaseCommandQueue) X(clReleaseMemObject) X(clReleaseProgram)         \
    X(clReleaseKernel) X(clReleaseEvent) X(clWaitForEvents) X(clEnqueueWriteBuffer)                \
    X(clEnqueueCopyBufferRect) X(clFinish) X(clEnqueueReadBuffer) X(clEnqueueNDRangeKernel)
/* clang-format on */

static void layer_install(cl_icd_dispatch *own)
{
#define INSTALL(name) own->name = failing_##name;
    TAKEN(INSTALL)
}
