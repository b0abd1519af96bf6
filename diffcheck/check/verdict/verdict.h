/* Whose fault it is: what the stages of a check ask of the files in this folder. */
#ifndef TWIN_DIFFCHECK_VERDICT_VERDICT_H
#define TWIN_DIFFCHECK_VERDICT_VERDICT_H

#include "diffcheck/check/stages/inquiry.h"

/* kernel.c: the kernel's own faults. */

/* Checks the kernel and settles its standing, unless that has been done. */
void twin_inquiry_examine(twin_inquiry *inquiry);

/* twin_view_inspect(), which records a gap unless the run comes to its end or to a fault. False if
 * there is no report. */
bool twin_inquiry_inspect(twin_inquiry *inquiry, twin_view *view, twin_inspect_options options);

/* Records the gap that a run of the instrumented twin leaves by stopping. */
void twin_inquiry_record_stop(twin_inquiry *inquiry, const twin_inspect_report *report,
                              twin_inspect_stop stop, const char *what);

twin_finding twin_fault_finding(const twin_fault *fault);

/* Adds a fault of the kernel, or counts it if the user has suppressed it. Whether it was added. */
bool twin_inquiry_accuse_kernel(twin_inquiry *inquiry, const twin_finding *finding);

/* For a device that has gone wrong: whether a warning may be why, which then becomes an error. */
bool twin_inquiry_escalate_warnings(twin_inquiry *inquiry);

/* lockstep.c, sub_groups.c and widths.c: what the kernel assumes of a device. */

/* Reports the volatile races that lock-step cures, and leaves the view inspected with it. Where the
 * user has suppressed them all, it leaves the view as it is and gives true. */
bool twin_inquiry_try_lockstep(twin_inquiry *inquiry);

/* Reports a kernel that is right at only some sub-group sizes. True if that accounts for the view's
 * faults. */
bool twin_inquiry_try_sub_groups(twin_inquiry *inquiry);

/* Another sub-group size at which `actual` is allowed, or 0. Unless every size could be ruled out,
 * `doubt` says so. */
uint32_t twin_inquiry_find_sub_group(twin_inquiry *inquiry, twin_party actual, const char **doubt);

void twin_inquiry_try_widths(twin_inquiry *inquiry);

/* allowed.c: what the specification allows. */

typedef enum twin_ruling_kind {
    TWIN_RULING_ALLOWED,
    TWIN_RULING_UNDECIDED, /* there is no bound, or a value differs that it does not decide */
    TWIN_RULING_OUTSIDE
} twin_ruling_kind;

typedef struct twin_ruling {
    twin_ruling_kind kind;
    twin_status status;           /* of working out the bound */
    size_t undecided_memory;      /* the first with a value that the bound does not decide */
    twin_differences differences; /* what is not allowed; none if there is no bound to say so */
    twin_judgement total; /* over the memories. Its unplaced stores are those that were needed */
} twin_ruling;

/* Holds a finished run against the bounds of a view. */
twin_ruling twin_inquiry_rule(twin_inquiry *inquiry, twin_view *view, twin_party actual);

/* Records the gap that an UNDECIDED ruling on the inquiry's own view leaves. */
void twin_inquiry_record_undecided(twin_inquiry *inquiry, const twin_ruling *ruling);

/* blame.c and failure.c: a device that differs or fails. */

/* Reports what a difference between the reference and another run comes to, and the agreement. */
void twin_inquiry_explain_difference(twin_inquiry *inquiry, twin_party reference,
                                     twin_party actual);

/* Reports what a failure of the device comes to. A device that was only slow is run to its end. */
void twin_inquiry_explain_failure(twin_inquiry *inquiry);

/* Why the device cannot be blamed for anything that it does with this kernel, or NULL. */
const char *twin_inquiry_excuse(twin_inquiry *inquiry);

/* question.c: further runs of the device. */

/* Whether the device is at hand, and not merely what it once left. */
bool twin_inquiry_can_question(const twin_inquiry *inquiry);

/* Runs the launch again, with one build option added and one dropped. Either may be NULL. */
void twin_inquiry_rerun(twin_inquiry *inquiry, const char *added, const char *dropped,
                        twin_time_limits limits, twin_outcome *out);

/* Lines that say which changes of options cure the device, and what its versions are. */
const char *twin_inquiry_question(twin_inquiry *inquiry, twin_time_limits limits);

/* Whether the device can build and run a trivial kernel; if not, the result is skipped. `slowness`
 * gets the device's time for that over the instrumented twin's, and may be NULL. */
bool twin_inquiry_device_is_usable(twin_inquiry *inquiry, double *slowness);

#endif
