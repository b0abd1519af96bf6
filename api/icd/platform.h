/* The driver's one platform and its one device. Both last as long as the process. */
#ifndef TWIN_API_ICD_PLATFORM_H
#define TWIN_API_ICD_PLATFORM_H

#include "api/icd/object.h"
#include "api/icd/settings.h"

struct _cl_platform_id {
    twin_icd_object object;
};

struct _cl_device_id {
    twin_icd_object object;
};

extern struct _cl_platform_id twin_icd_platform;
extern struct _cl_device_id twin_icd_device;

/* Read on first use, and never changed. */
const twin_icd_settings *twin_icd_current_settings(void);
const twin_profile *twin_icd_profile(void);

/* What a work-group's size should be a multiple of. */
size_t twin_icd_group_multiple(void);

/* Checks the device list of a call that takes "no list" to mean all devices. */
cl_int twin_icd_check_devices(cl_uint count, const cl_device_id *devices);

/* Answers with a cl_name_version for each word of `names`. */
cl_int twin_icd_reply_versioned(twin_icd_reply reply, const char *names);

#endif
