/* Platforms and devices, which last as long as the process. The twin's driver has one of each. The
 * guarded driver has one for each real one. */
#ifndef TWIN_API_ICD_PLATFORM_H
#define TWIN_API_ICD_PLATFORM_H

#include "api/icd/object.h"
#include "emu/emu.h"

/* Whether this is the guarded driver. Each module that holds the driver defines it. */
extern const bool twin_icd_is_guarded;

struct _cl_platform_id {
    twin_icd_object object;
    cl_platform_id handle; /* the application's: itself, or under the layer the real platform */
    cl_device_id devices;  /* the first has the platform's names, even if the count is 0 */
    size_t device_count;
    _Atomic cl_platform_id next;
};

struct _cl_device_id {
    twin_icd_object object;
    cl_platform_id platform;
    twin_profile profile; /* lists only what the twin can honour */
    uint64_t lists_hash;  /* of its extensions and features; 0 for the twin's own */

    /* In the guarded driver. */
    const struct twin_device_entry *real; /* NULL where the twin stands in */
    const char *absence;                  /* why it does */
    struct twin_real_device *in_process;  /* see twin_real_device_open() */
};

/* Lists a platform that has its devices, and sets the rest. For one thread at a time. */
void twin_icd_platform_add(cl_platform_id platform);

/* The platform that a handle stands for, or NULL. A handle of NULL stands for the first. */
cl_platform_id twin_icd_platform_find(cl_platform_id handle);

/* The same for a context's properties, which may be NULL. */
cl_platform_id twin_icd_platform_of(const cl_context_properties *properties);

/* What the environment asks of the driver. docs/driver.md lists the variables. */
typedef struct twin_icd_settings {
    twin_emu_options emu; /* of the twin's driver */
    uint64_t lists_hash;  /* of the extensions and features that CLTWIN_PROFILE asks for, or 0 */
    char extra_options[4096]; /* follow each program's own */
    bool eager;               /* kernels are compiled when they are created */
    bool verbose;             /* errors and launches are told on standard error */
} twin_icd_settings;

/* After a failure, the profile's names are still fit to describe the platform. */
twin_status twin_icd_settings_read(twin_icd_settings *out);

/* Read on first use, and never changed. */
const twin_icd_settings *twin_icd_current_settings(void);

/* Drops the extensions and features that the driver cannot honour. `is_real` keeps those that it
 * leaves to a real device. */
void twin_icd_profile_narrow(twin_profile *profile, bool is_real);

/* What a work-group's size should be a multiple of. */
size_t twin_icd_group_multiple(cl_device_id device);

/* The extension function of that name, or NULL. */
void *twin_icd_find_extension(const char *name);

#endif
