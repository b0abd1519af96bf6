/* The records of the back end over a real device, shared by the files that implement it. */
#ifndef TWIN_OPENCL_DRIVER_H
#define TWIN_OPENCL_DRIVER_H

#include "opencl/device.h"
#include "opencl/loader.h"

typedef struct twin_cl_device {
    twin_backend backend;
    const twin_cl *cl;
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    _Atomic double *started; /* see twin_device_watch_starts(); or NULL */
} twin_cl_device;

typedef struct twin_cl_buffer {
    cl_mem memory;
    uint64_t size;
} twin_cl_buffer;

/* Sets `cl`, `platform`, `id` and the profile for the device at `index` in the list. */
twin_status twin_cl_device_find(twin_cl_device *device, uint32_t index);

/* Adds an entry, or a failure with the latest error as its message. */
twin_status twin_device_list_add(twin_device_list *list, const twin_device_entry *entry);
twin_status twin_device_list_add_failure(twin_device_list *list, const char *driver,
                                         twin_status failure);

/* Fills in the profile of `id`. */
twin_status twin_cl_device_describe(twin_cl_device *device);

/* Appends the build log, unless that is blank. `program` and `log` may be NULL. */
void twin_cl_build_log(const twin_cl *cl, cl_program program, cl_device_id id, twin_text *log);

/* The program keeps the kernel. */
twin_status twin_cl_kernel_get(twin_cl_device *device, twin_backend_program *program,
                               const char *name, cl_kernel *out);

/* An image object from packed `texels` or, where that is NULL, over the buffer `view`. */
twin_status twin_cl_image_create(twin_cl_device *device, const twin_arg *arg, void *texels,
                                 cl_mem view, cl_mem *out);

/* An image object with the texels that `arg` has in `buffer`, and the way back for what a kernel
 * wrote. Not for TWIN_IMAGE_1D_BUFFER, which is made over a buffer and needs no copies. */
twin_status twin_cl_image_upload(twin_cl_device *device, const twin_arg *arg,
                                 twin_backend_buffer *buffer, cl_mem *out);
twin_status twin_cl_image_download(twin_cl_device *device, const twin_arg *arg,
                                   twin_backend_buffer *buffer, cl_mem image);

/* Binds a call's arguments to its kernel, lets `runner` launch it, and copies back what has to be.
 */
typedef twin_status twin_cl_runner(const twin_cl_device *device, cl_kernel kernel,
                                   const twin_range *range, void *context);
twin_status twin_cl_launch_with(twin_backend *backend, twin_backend_program *program,
                                const twin_call *call, twin_backend_buffer *const *buffers,
                                twin_cl_runner *runner, void *context);

/* Entries of the table. */
twin_status twin_cl_program_build(twin_backend *backend, twin_backend_program **out,
                                  const twin_source *source, twin_text *log);
void twin_cl_program_destroy(twin_backend *backend, twin_backend_program *program);
twin_status twin_cl_kernel_limits(twin_backend *backend, twin_backend_program *program,
                                  const char *name, twin_kernel_limits *out);
twin_status twin_cl_enqueue(twin_backend *backend, twin_backend_program *program,
                            const twin_call *call, twin_backend_buffer *const *buffers);
twin_status twin_cl_launch(twin_backend *backend, twin_backend_program *program,
                           const twin_call *call, twin_backend_buffer *const *buffers,
                           twin_launch_output *output);

#endif
