/* Contexts that share with another API, such as OpenGL. Only the real driver can do that, and only
 * in the application's process, so such a context and all of its objects are the real driver's.
 *
 * The application goes on using the guarded device's handle with them. The entries of the real
 * driver's dispatch table that take a device are therefore replaced by ones that translate it. */
#include "api/icd/guard/guard.h"

#include "core/os/memory.h"

#include <stdlib.h>

enum {
    MOST_DEVICES = 64,
    MOST_PROPERTIES = 64
};

typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

typedef struct patched_driver {
    struct patched_driver *next;
    const cl_icd_dispatch *address;
    cl_icd_dispatch originals; /* of the entries that are replaced */
} patched_driver;

static patched_driver *_Atomic patched_drivers;

static const cl_icd_dispatch *originals_of(const void *object)
{
    const patched_driver *driver = patched_drivers;
    while (driver && driver->address != *(const cl_icd_dispatch *const *)object) {
        driver = driver->next;
    }
    return driver ? &driver->originals : NULL;
}

static cl_device_id real_id(cl_device_id device)
{
    const twin_real_device *real =
        twin_icd_is(device, TWIN_ICD_DEVICE) ? twin_real_device_open(device) : NULL;
    return real ? real->id : device;
}

static const cl_device_id *real_ids(cl_uint count, const cl_device_id *devices,
                                    cl_device_id out[MOST_DEVICES])
{
    if (!devices || count > MOST_DEVICES) {
        return devices;
    }
    for (cl_uint i = 0; i < count; i++) {
        out[i] = real_id(devices[i]);
    }
    return out;
}

#define REAL_IDS(count, devices) real_ids(count, devices, (cl_device_id[MOST_DEVICES]){0})

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties flags, cl_int *code)
{
    return originals_of(context)->clCreateCommandQueue(context, real_id(device), flags, code);
}

static cl_command_queue CL_API_CALL create_queue_with(cl_context context, cl_device_id device,
                                                      const cl_queue_properties *list, cl_int *code)
{
    return originals_of(context)->clCreateCommandQueueWithProperties(context, real_id(device), list,
                                                                     code);
}

static cl_program CL_API_CALL load_binary(cl_context context, cl_uint count,
                                          const cl_device_id *devices, const size_t *lengths,
                                          const unsigned char **binaries, cl_int *statuses,
                                          cl_int *code)
{
    return originals_of(context)->clCreateProgramWithBinary(
        context, count, REAL_IDS(count, devices), lengths, binaries, statuses, code);
}

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, build_callback notify, void *data)
{
    return originals_of(program)->clBuildProgram(program, count, REAL_IDS(count, devices), options,
                                                 notify, data);
}

static cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id *devices,
                                  const char *options, cl_uint header_count,
                                  const cl_program *headers, const char **names,
                                  build_callback notify, void *data)
{
    return originals_of(program)->clCompileProgram(program, count, REAL_IDS(count, devices),
                                                   options, header_count, headers, names, notify,
                                                   data);
}

static cl_program CL_API_CALL link_programs(cl_context context, cl_uint count,
                                            const cl_device_id *devices, const char *options,
                                            cl_uint input_count, const cl_program *inputs,
                                            build_callback notify, void *data, cl_int *code)
{
    return originals_of(context)->clLinkProgram(context, count, REAL_IDS(count, devices), options,
                                                input_count, inputs, notify, data, code);
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
                                         cl_program_build_info name, size_t size, void *value,
                                         size_t *size_out)
{
    return originals_of(program)->clGetProgramBuildInfo(program, real_id(device), name, size, value,
                                                        size_out);
}

static cl_int CL_API_CALL get_group_info(cl_kernel kernel, cl_device_id device,
                                         cl_kernel_work_group_info name, size_t size, void *value,
                                         size_t *size_out)
{
    return originals_of(kernel)->clGetKernelWorkGroupInfo(kernel, real_id(device), name, size,
                                                          value, size_out);
}

static cl_int CL_API_CALL get_sub_group_info(cl_kernel kernel, cl_device_id device,
                                             cl_kernel_sub_group_info name, size_t input_size,
                                             const void *input, size_t size, void *value,
                                             size_t *size_out)
{
    return originals_of(kernel)->clGetKernelSubGroupInfo(kernel, real_id(device), name, input_size,
                                                         input, size, value, size_out);
}

static cl_int note_launch(cl_kernel kernel, cl_int code)
{
    cl_context context = NULL;
    char name[1024] = "";
    if (code == CL_SUCCESS) {
        const cl_icd_dispatch *cl = *(const cl_icd_dispatch **)kernel;
        cl->clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, (void *)&context, NULL);
        cl->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    }
    twin_guard *guard = twin_guard_find(context);
    if (guard) {
        pthread_mutex_lock(&guard->lock);
        twin_guard_note_unguarded(guard, name, "its context shares objects with another API");
        pthread_mutex_unlock(&guard->lock);
    }
    return code;
}

static cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                                        const size_t *offset, const size_t *global,
                                        const size_t *local, cl_uint count, const cl_event *waits,
                                        cl_event *event)
{
    return note_launch(kernel, originals_of(queue)->clEnqueueNDRangeKernel(queue, kernel, dims,
                                                                           offset, global, local,
                                                                           count, waits, event));
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count,
                                       const cl_event *waits, cl_event *event)
{
    return note_launch(kernel,
                       originals_of(queue)->clEnqueueTask(queue, kernel, count, waits, event));
}

/* A driver's table ends with the last function of its version of OpenCL. */
static twin_status patch(cl_icd_dispatch *table, uint32_t version)
{
    const cl_icd_dispatch replacements = {
        .clCreateCommandQueue = create_queue,
        .clCreateProgramWithBinary = load_binary,
        .clBuildProgram = build,
        .clGetProgramBuildInfo = get_build_info,
        .clGetKernelWorkGroupInfo = get_group_info,
        .clEnqueueNDRangeKernel = enqueue_range,
        .clEnqueueTask = enqueue_task,
        .clCompileProgram = version >= 120 ? compile : NULL,
        .clLinkProgram = version >= 120 ? link_programs : NULL,
        .clCreateCommandQueueWithProperties = version >= 200 ? create_queue_with : NULL,
        .clGetKernelSubGroupInfo = version >= 210 ? get_sub_group_info : NULL};
    void *const *from = (void *const *)&replacements;
    size_t count = sizeof replacements / sizeof *from;
    while (!from[count - 1]) {
        count--;
    }
    twin_status status = twin_memory_make_writable(table, count * sizeof *from);
    patched_driver *driver = status == TWIN_OK ? calloc(1, sizeof *driver) : NULL;
    if (!driver) {
        return status == TWIN_OK ? twin_fail_memory() : status;
    }
    *driver = (patched_driver){patched_drivers, table, {0}};
    memcpy(&driver->originals, table, count * sizeof *from);
    patched_drivers = driver;
    for (size_t i = 0; i < count; i++) {
        if (from[i] && ((void **)table)[i]) {
            ((void **)table)[i] = from[i];
        }
    }
    return TWIN_OK;
}

static const twin_real_device *open_patched(cl_device_id device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const twin_real_device *real = twin_real_device_open(device);
    pthread_mutex_lock(&lock);
    if (real && !originals_of(real->id) &&
        patch((cl_icd_dispatch *)real->cl, device->profile.opencl_version) != TWIN_OK) {
        real = NULL;
    }
    pthread_mutex_unlock(&lock);
    return real;
}

/* Copies a list, with the real platform in it. False if it is too long. */
static bool translate_properties(const cl_context_properties *list, const twin_real_device *real,
                                 cl_context_properties out[MOST_PROPERTIES])
{
    size_t at = 0;
    for (; list[at] && at + 2 < MOST_PROPERTIES; at += 2) {
        out[at] = list[at];
        out[at + 1] =
            list[at] == CL_CONTEXT_PLATFORM ? (cl_context_properties)real->platform : list[at + 1];
    }
    out[at] = 0;
    return !list[at];
}

cl_context twin_guard_create_real_context(const cl_context_properties *properties, cl_uint count,
                                          const cl_device_id *devices, twin_icd_notify notify,
                                          void *user_data, cl_int *code_out)
{
    const twin_real_device *real = open_patched(devices[0]);
    cl_context_properties translated[MOST_PROPERTIES];
    if (!real || !translate_properties(properties, real, translated)) {
        return twin_icd_created(NULL, CL_INVALID_PROPERTY, code_out);
    }
    const cl_device_id *ids = REAL_IDS(count, devices);
    twin_guard_is_in_real_driver = true;
    cl_context context =
        real->cl->clCreateContext(translated, count, ids, notify, user_data, code_out);
    twin_guard_is_in_real_driver = false;
    if (context) {
        /* The end of such a context is not seen, so its record stays until its address recurs. */
        twin_guard *guard = twin_guard_find(context);
        twin_guard_destroy(guard);
        twin_guard_create(&guard, context, devices[0], true);
    }
    return context;
}

/* The application compares the devices that this gives with those that it has listed. */
cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    cl_platform_id platform = twin_icd_platform_of(properties);
    const twin_real_device *real = platform ? twin_real_device_open(platform->devices) : NULL;
    cl_context_properties translated[MOST_PROPERTIES];
    if (!properties || !real ||
        !twin_profile_has(&platform->devices->profile, "cl_khr_gl_sharing") ||
        !translate_properties(properties, real, translated)) {
        return CL_INVALID_OPERATION;
    }
    size_t size = 0;
    twin_guard_is_in_real_driver = true;
    cl_int code = real->cl->clGetGLContextInfoKHR(translated, param_name, param_value_size,
                                                  param_value, &size);
    twin_guard_is_in_real_driver = false;
    cl_device_id *ids = code == CL_SUCCESS ? param_value : NULL;
    for (size_t i = 0; ids && i < size / sizeof *ids; i++) {
        for (size_t j = 0; j < platform->device_count; j++) {
            ids[i] = ids[i] == real_id(&platform->devices[j]) ? &platform->devices[j] : ids[i];
        }
    }
    if (param_value_size_ret) {
        *param_value_size_ret = size;
    }
    return code;
}
