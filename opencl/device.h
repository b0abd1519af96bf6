/* Real OpenCL devices in this process, through the ICD loader, which is loaded when first needed.
 * To keep a driver out of the process, see opencl/worker.h. */
#ifndef TWIN_OPENCL_DEVICE_H
#define TWIN_OPENCL_DEVICE_H

#include "core/backend.h"
#include "core/query.h"

/* What a device answered to a query of clGetDeviceInfo. */
typedef struct twin_device_answer {
    uint32_t name, size;
    char bytes[120];
} twin_device_answer;

typedef struct twin_device_entry {
    twin_profile profile;
    char driver[4096]; /* the .icd file or library that offers it; "" for the loader's own choice */
    uint32_t index;    /* among that driver's devices */

    /* What the guarded driver passes on, beyond the profile. */
    char platform_version[256];
    twin_device_answer answers[26];
    uint32_t answer_count;
} twin_device_entry;

/* A driver that could not say what devices it has. */
typedef struct twin_driver_failure {
    char driver[4096];
    twin_status status;
    char message[2048];
} twin_driver_failure;

/* A zeroed one is empty. */
typedef struct twin_device_list {
    twin_device_entry *devices;
    size_t count;
    twin_driver_failure *failures;
    size_t failure_count;
} twin_device_list;

/* Every available device that can compile. With no loader or no driver, the list is empty. */
twin_status twin_device_list_create(twin_device_list *out);
void twin_device_list_release(twin_device_list *list);

/* Opens the device at `index` in that list. In this process, a kernel's printf goes wherever the
 * driver sends it. A failed build is TWIN_ERR_BUILD, and any other failed call TWIN_ERR_DEVICE or,
 * for an allocation, TWIN_ERR_MEMORY. An image format that it lacks is TWIN_ERR_UNSUPPORTED. */
twin_status twin_device_open(twin_backend **out, uint32_t index);

/* A CPU driver may compile a kernel between taking its launch and starting it. For such a device,
 * `*started` becomes infinity when a launch is taken, and twin_clock_now() when it starts. It is
 * written from the driver's threads, and must outlive them. */
void twin_device_watch_starts(twin_backend *backend, _Atomic double *started);

/* The profile of a device, perhaps on another machine, that gave these answers to clGetDeviceInfo
 * and clGetPlatformInfo. TWIN_ERR_DEVICE if one that is needed is missing. */
twin_status twin_device_describe_answers(twin_profile *out, const twin_info_answer *answers,
                                         size_t count);

/* Whether it is the twin behind its own OpenCL driver, with no simulated fault, and so no
 * independent witness. */
bool twin_device_is_twin(const twin_profile *profile);

/* Asks any back end which of `names` its compiler defines under `options`, and adds them to
 * `profile->macros`: with the value where that is made of numbers and operators, and otherwise as
 * standing for itself. Costs a build and a launch, unless `count` is 0. */
twin_status twin_device_probe_macros(twin_backend *backend, const char *options,
                                     const char *const *names, size_t count, twin_profile *profile);

#endif
