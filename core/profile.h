/* What a device is: its names, its limits, and how it sees a program's source. A real device
 * reports its profile, and the twin takes one on. */
#ifndef TWIN_CORE_PROFILE_H
#define TWIN_CORE_PROFILE_H

#include "core/status.h"

#include <stdbool.h>

typedef enum twin_device_type {
    TWIN_DEVICE_CPU,
    TWIN_DEVICE_GPU,
    TWIN_DEVICE_ACCELERATOR
} twin_device_type;

/* The vendor of the twin's own OpenCL platform, whatever profile its device has taken on. */
#define TWIN_PLATFORM_VENDOR "cltwin"

/* In the name of a simulated device, before the name of its fault. */
#define TWIN_SIMULATED_MARK "simulated fault: "

/* Holds no pointers, so it can be copied and sent to another process as it is. */
typedef struct twin_profile {
    char name[256], vendor[256], version[256], driver_version[256];
    char platform[256], platform_vendor[256];
    uint32_t vendor_id;
    twin_device_type type;
    bool embedded;

    /* How the source is seen. */
    uint32_t address_bits;      /* 32 or 64 */
    uint32_t opencl_version;    /* __OPENCL_VERSION__: 120, 300 */
    uint32_t c_version;         /* the highest -cl-std: 120, 200, 300 */
    uint32_t default_c_version; /* with no -cl-std, where the device has been asked; else 0 */
    uint32_t sub_group_size;    /* 1 to 128; 0 where there are no sub-groups */
    bool images;
    char extensions[8192]; /* separated by spaces; each is a macro */
    char features[2048];   /* the __opencl_c_ macros of OpenCL C 3.0, likewise */
    char macros[4096];     /* the vendor's own, a line each: NAME=VALUE */

    /* Arithmetic. */
    bool float_subnormals, fused_multiply_add, exact_divide_sqrt;
    bool lacks_infinities; /* and NaNs, as only a real embedded device may */
    bool flushes_halves;   /* it computes in half, without subnormals */
    bool truncates_halves; /* and rounds half towards zero */

    /* Limits. */
    uint32_t compute_units;
    uint32_t preferred_vector_bytes; /* 0 where scalars are preferred */
    uint32_t base_align_bytes;
    bool non_uniform_groups;
    uint64_t max_group_size, max_group_dims[3];
    uint64_t local_bytes, constant_bytes, global_bytes, max_alloc_bytes, parameter_bytes;
    uint64_t max_image2d[2], max_image3d[3], max_image_layers, max_image_buffer;
} twin_profile;

/* Whether `name` is among the extensions or the features. */
bool twin_profile_has(const twin_profile *profile, const char *name);

#endif
