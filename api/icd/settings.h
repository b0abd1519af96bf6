/* What the environment asks of the driver. docs/driver.md lists the variables. */
#ifndef TWIN_API_ICD_SETTINGS_H
#define TWIN_API_ICD_SETTINGS_H

#include "emu/emu.h"

typedef struct twin_icd_settings {
    twin_emu_options emu; /* its profile lists only what the twin can honour */
    uint64_t lists_hash;  /* of the extensions and features that CLTWIN_PROFILE asks for, or 0 */
    char extra_options[4096]; /* follow each program's own */
    bool eager;               /* kernels are compiled when they are created */
    bool verbose;             /* errors and launches are told on standard error */
} twin_icd_settings;

/* After a failure, the profile's names are still fit to describe the platform. */
twin_status twin_icd_settings_read(twin_icd_settings *out);

#endif
