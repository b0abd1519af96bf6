/* Screening: the checker's own stages, with no compiled twin and no run of a device.
 *
 * It tells the reducer cheaply what twin_check() would say of a candidate, and the exporter what a
 * device may be held to. It gives no verdict. */
#ifndef TWIN_DIFFCHECK_CHECK_SCREENING_H
#define TWIN_DIFFCHECK_CHECK_SCREENING_H

#include "diffcheck/check/stages/stages.h"

/* It must not be moved. */
typedef struct twin_screening {
    twin_result result;     /* the kernel's own findings, and what went unchecked */
    twin_examination *exam; /* the examination, which may have no report */
    twin_check_state check;
} twin_screening;

/* Examines the kernel as twin_check() does. The request must outlive the screening, which the
 * caller releases whatever the status. */
twin_status twin_screening_start(twin_screening *out, twin_runner *runner,
                                 const twin_check_request *request);
void twin_screening_release(twin_screening *self);

/* Whether the kernel was examined to its end, with no fault that is not suppressed. */
bool twin_screening_is_clean(const twin_screening *self);

/* Why no device could be blamed for what it does with this kernel, or NULL. */
const char *twin_screening_doubt(twin_screening *self);

/* Whether a finished run of a clean kernel has a value that the specification does not allow. */
bool twin_screening_is_wrong(twin_screening *self, const twin_outcome *device);

#endif
