/* The guarded driver: what the OpenCL driver does where it fronts real devices.
 *
 * A context then has a context of the runtime, which owns the buffers and decides where each launch
 * runs. What the runtime cannot take goes to the real driver in this process, unguarded. */
#ifndef TWIN_API_ICD_GUARD_GUARD_H
#define TWIN_API_ICD_GUARD_GUARD_H

#include "api/icd/launch.h"
#include "api/runtime/runtime.h"

/* Set in the guard's workers, where no guard may start. */
#define TWIN_IN_GUARD_VARIABLE "CLTWIN_IN_GUARD"

/* A real driver in this process, with one of its devices. */
typedef struct twin_real_device {
    const cl_icd_dispatch *cl;
    cl_platform_id platform;
    cl_device_id id;
} twin_real_device;

typedef struct twin_guard {
    LIST_ENTRY(twin_guard) link;
    cl_context handle; /* the application's */
    cl_device_id device;

    pthread_mutex_t lock;  /* for the rest, and for every call of the runtime */
    twin_context *runtime; /* NULL if `handle` is a context of the real driver's */
    twin_fallback_function on_fallback;
    void *user;
    twin_text cause; /* of the latest launch's fallback, while the layer concludes launches */
    uint64_t unguarded_launches;

    /* For the launches that are not guarded. NULL until there is one. */
    const twin_real_device *real;
    cl_context real_context;
    cl_command_queue real_queue;

    pthread_mutex_t handles_lock;
    void *handles; /* a tree of the context's memory objects and samplers */
} twin_guard;

/* What the loader layer adds when it hands a program over. Each function may be NULL. */
typedef struct twin_guard_hooks {
    const char *environment[3]; /* for the workers, as in core/os/process.h */

    /* With the guard's lock held: the device has been asked to run a launch, and
     * `request->observed` is what came of that. */
    void (*observe)(void *device, const twin_check_request *request);

    /* Likewise: a launch has ended. `run` is NULL if it was not guarded. `why` gives the cause of a
     * fallback, or of there being no check. */
    void (*conclude)(cl_device_id device, const char *kernel, const twin_run *run, const char *why);

    /* For a real driver's binary: appends its units, as in api/icd/binary.h, if its source is
     * known. False refuses the binary. */
    bool (*recall)(const unsigned char *binary, size_t size, twin_text *units);
} twin_guard_hooks;

/* Set before the driver is first used, if at all. */
extern twin_guard_hooks twin_guard_layer;

/* devices.c */

/* Adds a platform for each that the machine's drivers offer, or else one for the twin. */
void twin_guard_discover(void);

/* Puts guarded devices behind the handle of a real driver's platform, unless that has been done. */
void twin_guard_adopt(cl_platform_id handle, const char *name, const char *library);

/* Its `command` is NULL if the worker program is missing. */
const twin_worker_options *twin_guard_worker(void);

/* context.c */

/* `is_real` says that the handle is a context of the real driver's. */
twin_status twin_guard_create(twin_guard **out, cl_context handle, cl_device_id device,
                              bool is_real);
void twin_guard_destroy(twin_guard *guard);

/* NULL for a context that is not the guarded driver's. */
twin_guard *twin_guard_find(cl_context handle);

/* With the lock held: counts a launch that is not guarded, and tells the application. */
void twin_guard_note_unguarded(twin_guard *guard, const char *kernel, const char *why);

/* Waits for the launches that the runtime has left running on the device. */
cl_int twin_guard_finish(twin_guard *guard);

void *twin_guard_find_extension(const char *name);

/* memory.c */

/* Gives a new memory object its buffer in the runtime. `host` is that of CL_MEM_USE_HOST_PTR. */
twin_status twin_guard_memory_create(cl_mem memory, const void *host);
void twin_guard_memory_destroy(cl_mem memory);

/* At least one of the boxes is in the runtime. A fill is of one row. */
cl_int twin_guard_copy(twin_icd_box to, twin_icd_box from);
cl_int twin_guard_fill(twin_icd_box to, const void *pattern, size_t pattern_bytes);

/* Keeps the set of a context's memory objects and samplers. */
bool twin_guard_add_handle(twin_guard *guard, void *handle);
void twin_guard_remove_handle(twin_guard *guard, void *handle);
bool twin_guard_has_handle(twin_guard *guard, const void *handle);

/* launch.c */

/* Sets the program's `guarded`, `module` and profiles, and appends to its log. */
twin_status twin_guard_program_build(cl_program program, const twin_source *source);
void twin_guard_program_discard(cl_program program);

/* The largest work-group with which a kernel runs on the device. */
uint64_t twin_guard_group_limit(cl_kernel kernel);

/* Gives CL_COMPLETE or an error. Appends what the kernel printed. */
cl_int twin_guard_launch(const twin_icd_launch *launch, twin_launch_output *output);

/* real_driver.c */

/* Loads the real driver of a device into this process. NULL, with a message, on failure. */
const twin_real_device *twin_real_device_open(cl_device_id device);

/* With the lock held: makes the guard's real context and queue, unless it has them. */
cl_int twin_guard_open_real(twin_guard *guard);

/* True while the guard itself asks a real driver for its devices or for a context. */
extern _Thread_local bool twin_guard_is_in_real_driver;

/* shared_context.c */

/* A context of the real driver's, for properties that only it knows, such as OpenGL's. */
cl_context twin_guard_create_real_context(const cl_context_properties *properties, cl_uint count,
                                          const cl_device_id *devices, twin_icd_notify notify,
                                          void *user_data, cl_int *code_out);

/* unguarded.c */

/* Makes the program one of the real driver's: from its binary, or else from IL. */
cl_int twin_unguarded_load(cl_program program, const void *bytes, size_t size, bool is_il);

/* Whether the device, in a worker, builds a source that the twin has refused. */
bool twin_unguarded_accepts(cl_device_id device, const twin_source *source);

/* Has the real driver build the program, from its source unless it has been loaded, and lists its
 * kernels. */
twin_status twin_unguarded_build(cl_program program);

/* Appends the real driver's binary of such a program. */
void twin_unguarded_binary(cl_program program, twin_text *out);

/* With the guard's lock held: the real driver's kernel, which is made when first needed. */
cl_int twin_unguarded_kernel(cl_kernel kernel, cl_kernel *out);

cl_int twin_unguarded_launch(const twin_icd_launch *launch);

#endif
