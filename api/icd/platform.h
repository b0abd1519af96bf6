/* The driver's one platform and its one device. Both last as long as the process. */
#ifndef TWIN_API_ICD_PLATFORM_H
#define TWIN_API_ICD_PLATFORM_H

#include "api/icd/object.h"
#include "emu/emu.h"

struct _cl_platform_id {
    twin_icd_object object;
};

struct _cl_device_id {
    twin_icd_object object;
};

extern struct _cl_platform_id twin_icd_platform;
extern struct _cl_device_id twin_icd_device;

/* What the environment asks of the driver. docs/driver.md lists the variables. */
typedef struct twin_icd_settings {
    twin_emu_options emu; /* its profile lists only what the twin can honour */
    uint64_t lists_hash;  /* of the extensions and features that CLTWIN_PROFILE asks for, or 0 */
    char extra_options[4096]; /* follow each program's own */
    bool eager;               /* kernels are compiled when they are created */
    bool verbose;             /* errors and launches are told on standard error */
} twin_icd_settings;

/* After a failure, the profile's names are still fit to describe the platform. */
twin_status twin_icd_settings_read(twin_icd_settings *out);

/* Read on first use, and never changed. */
const twin_icd_settings *twin_icd_current_settings(void);
const twin_profile *twin_icd_profile(void);

/* What a work-group's size should be a multiple of. */
size_t twin_icd_group_multiple(void);

/* Checks the device list of a call that takes "no list" to mean all devices. */
cl_int twin_icd_check_devices(cl_uint count, const cl_device_id *devices);

#endif
