/* A loader layer that makes a real driver compute wrongly: in each source, it replaces the first
 * $ALTER_FROM with $ALTER_TO. The faults that this causes are simulated.
 *
 * With $ALTER_KEEP_OPTIMISING it also drops a final -cl-opt-disable, so that questioning a device
 * finds the first build in the driver's cache. With $ALTER_START_SECONDS, each launch of an altered
 * source keeps a thread busy so long before it starts, as if the driver were compiling it. */
#include "tests/tools/support/layer.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>

static bool has_altered;

static cl_program CL_API_CALL create_altered(cl_context context, cl_uint count,
                                             const char **strings, const size_t *lengths,
                                             cl_int *error)
{
    const char *from = getenv("ALTER_FROM");
    const char *to = getenv("ALTER_TO");
    size_t length = lengths && lengths[0] ? lengths[0] : strlen(strings[0]);
    const char *found = from && to ? memmem(strings[0], length, from, strlen(from)) : NULL;
    has_altered = found;
    if (!found) {
        return below->clCreateProgramWithSource(context, count, strings, lengths, error);
    }
    size_t before = (size_t)(found - strings[0]);
    char *text = NULL;
    if (asprintf(&text, "%.*s%s%.*s", (int)before, strings[0], to,
                 (int)(length - before - strlen(from)), found + strlen(from)) < 0) {
        abort();
    }
    for (cl_uint i = 1; i < count; i++) {
        char *earlier = text;
        size_t more = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        if (asprintf(&text, "%s%.*s", earlier, (int)more, strings[i]) < 0) {
            abort();
        }
        free(earlier);
    }
    cl_program program =
        below->clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, error);
    free(text);
    return program;
}

static cl_int CL_API_CALL build_optimised(cl_program program, cl_uint count,
                                          const cl_device_id *devices, const char *options,
                                          void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    const char *given = options ? options : "";
    const char *found = strstr(given, "-cl-opt-disable");
    char *kept = strndup(given, found ? (size_t)(found - given) : strlen(given));
    cl_int code = below->clBuildProgram(program, count, devices, kept, notify, data);
    free(kept);
    return code;
}

static int open_gate(void *gate)
{
    const char *seconds = getenv("ALTER_START_SECONDS");
    for (time_t end = time(NULL) + (seconds ? strtol(seconds, NULL, 10) : 0); time(NULL) < end;) {
    }
    return below->clSetUserEventStatus(gate, CL_COMPLETE);
}

static cl_int CL_API_CALL launch_late(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                                      const size_t *offset, const size_t *global,
                                      const size_t *local, cl_uint waits, const cl_event *wait_list,
                                      cl_event *event)
{
    cl_event gate = NULL;
    if (has_altered) {
        cl_context context = NULL;
        thrd_t keeper;
        below->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context,
                                     NULL);
        gate = below->clCreateUserEvent(context, NULL);
        if (waits || thrd_create(&keeper, open_gate, gate) != thrd_success) {
            abort();
        }
        thrd_detach(keeper);
    }
    return below->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local,
                                         gate ? 1 : waits, gate ? &gate : wait_list, event);
}

static void layer_install(cl_icd_dispatch *own)
{
    own->clEnqueueNDRangeKernel = getenv("ALTER_START_SECONDS") ? launch_late : NULL;
    own->clCreateProgramWithSource = create_altered;
    own->clBuildProgram = getenv("ALTER_KEEP_OPTIMISING") ? build_optimised : NULL;
}
