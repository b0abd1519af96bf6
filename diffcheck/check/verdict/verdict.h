/* Whose fault it is: what the stages of a check ask of the files in this folder. */
#ifndef TWIN_DIFFCHECK_VERDICT_VERDICT_H
#define TWIN_DIFFCHECK_VERDICT_VERDICT_H

#include "diffcheck/check/stages/inquiry.h"

enum {
    TWIN_MOST_LANES = 128 /* of a sub-group, and of work-items in lock-step */
};

/* kernel.c: the kernel's own faults. */

/* Checks the kernel and settles its standing, unless that has been done. */
void twin_inquiry_examine(twin_inquiry *inquiry);

/* The same if a short look finds a fault, for a kernel that the twin is slow to finish. */
void twin_inquiry_glance(twin_inquiry *inquiry);

twin_finding twin_fault_finding(const twin_fault *fault);

/* Adds a fault of the kernel, or counts it if the user has suppressed it. Whether it was added. */
bool twin_inquiry_accuse_kernel(twin_inquiry *inquiry, const twin_finding *finding);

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
    TWIN_RULING_UNDECIDED,
    TWIN_RULING_OUTSIDE
} twin_ruling_kind;

typedef struct twin_ruling {
    twin_ruling_kind kind;
    const char *doubt;            /* UNDECIDED: what is unknown */
    twin_differences differences; /* what is not allowed; none if there is no bound to say so */
    twin_judgement total;         /* over the memories. Its `strays` are those that were needed */
} twin_ruling;

/* Holds a finished run against the bounds of a view. */
twin_ruling twin_inquiry_rule(twin_inquiry *inquiry, twin_view *view, twin_party actual);

/* Says how much of an accepted difference was really checked. */
void twin_inquiry_note_freedom(twin_inquiry *inquiry, const twin_ruling *ruling);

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

/* Runs a small kernel of our own. `slowness` gets the device's time over the instrumented twin's,
 * and may be NULL. */
twin_status twin_inquiry_calibrate(twin_inquiry *inquiry, double *slowness);

#endif
