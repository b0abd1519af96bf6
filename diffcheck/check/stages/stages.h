/* One check in progress, and the stages that it goes through. check.c has their order. */
#ifndef TWIN_DIFFCHECK_CHECK_STAGES_H
#define TWIN_DIFFCHECK_CHECK_STAGES_H

#include "diffcheck/check/check.h"
#include "diffcheck/check/compare.h"
#include "diffcheck/check/examination.h"

/* What the instrumented twin has made of the kernel. */
typedef enum twin_kernel_state {
    TWIN_KERNEL_UNEXAMINED,
    TWIN_KERNEL_UNKNOWN, /* it could not be run to its end */
    TWIN_KERNEL_CLEAN,   /* but for what the user has suppressed */
    TWIN_KERNEL_FAULTY
} twin_kernel_state;

typedef struct twin_check_state {
    twin_runner *runner;
    const twin_check_request *request;
    twin_result *result;
    twin_launch launch; /* the request's, with its local size settled */
    bool is_finished;   /* a stage has left nothing for the later ones to do */

    twin_examination exam; /* for the request's target, but with any assumed sub-group size */
    twin_kernel_state kernel_state;
    bool may_not_end;  /* a fault, suppressed or not, is an endless loop or a wait for another group
                        */
    bool is_exploited; /* the device went wrong, and a TWIN_HARM_IF_EXPLOITED warning may be why */
    bool is_hazard; /* a fault, suppressed or not, could crash or hang whatever runs the kernel */

    twin_outcome lanes, plain, own_device;
    twin_outcome
        *twin; /* the reference: lanes, plain once that has had to run, or the examination's */
    const twin_outcome *device; /* `own_device` or the request's `observed`; NULL with no device */
    twin_agreement across_widths;
} twin_check_state;

/* A stage adds findings to the result. It fails only as twin_check() does. */
typedef twin_status twin_stage(twin_check_state *check);

twin_stage twin_stage_fit;          /* settles the range; skips what the device or the twin lacks */
twin_stage twin_stage_struct_sizes; /* the sizes of the host's structs */
twin_stage twin_stage_kernel;   /* examines the kernel, unless that is to wait for a difference */
twin_stage twin_stage_twin;     /* runs the twin */
twin_stage twin_stage_device;   /* runs the device, and explains its failure */
twin_stage twin_stage_outputs;  /* judges the device's results */
twin_stage twin_stage_variants; /* with no device, judges those of the twin's variants */
twin_stage twin_stage_printed;  /* judges what the device printed */
twin_stage twin_stage_probe;    /* asks the device how it lays out the shared structs */
twin_stage twin_stage_expected; /* compares each side with the expected values */

/* Records the gap that the latest error leaves. `what` says what could not be done. */
void twin_check_give_up(twin_check_state *check, twin_status status, const char *what);

/* Adds the examination's warnings, once it is known whether the outputs agree (kernel.c). */
void twin_check_report_warnings(twin_check_state *check);

/* Takes the marks out of what a twin printed (printed.c). */
void twin_printed_join(twin_text *printed);

/* Running. */

twin_launch_cost twin_check_cost(const twin_check_state *check);
twin_time_limits twin_check_device_limits(const twin_check_state *check);

/* `variant` gives the emitter and the rounding. The second takes a variant of the launch too. */
void twin_check_run_twin(twin_check_state *check, const twin_profile *target,
                         const twin_emu_options *variant, twin_outcome *out);
void twin_check_run_twin_on(twin_check_state *check, const twin_launch *launch,
                            const twin_profile *target, const twin_emu_options *variant,
                            twin_outcome *out);

/* Runs plain unless it has run, and makes it the reference. False if it failed. */
bool twin_check_use_plain(twin_check_state *check);

/* Makes what the instrumented twin left the reference. False if it did not get to the end. */
bool twin_check_use_inspection(twin_check_state *check);

/* Whether the kernel relies on a declared lock-step, which only the instrumented twin has. */
bool twin_check_is_in_lockstep(const twin_check_state *check);

/* A failed run as a `mismatch`. False, having recorded a gap or a reason for skipping, where the
 * failure says nothing of the kernel or the device. `side` is as below. */
bool twin_check_describe_failure(twin_check_state *check, const twin_outcome *outcome,
                                 const char *side, twin_finding *out);
void twin_check_report_failure(twin_check_state *check, const twin_outcome *outcome,
                               const char *side);

/* Comparing. */

/* A finished run, and its name in a twin_difference. */
typedef struct twin_named_outcome {
    const twin_outcome *outcome;
    const char *side;
} twin_named_outcome;

/* The arguments that differ between two runs. It is in the result's arena. */
typedef struct twin_differences {
    struct twin_arg_difference {
        size_t arg;
        twin_difference difference;
    } * items;
    size_t count;
} twin_differences;

/* What is compared for a buffer or image argument, but for the two sides' bytes and names. */
twin_comparison twin_check_comparison(const twin_check_state *check, size_t arg);

/* Compares every buffer and image. `out` may be NULL. */
twin_agreement twin_check_compare(twin_check_state *check, twin_named_outcome reference,
                                  twin_named_outcome actual, twin_differences *out);

/* Calls `visit` on each scalar that such a comparison finds different. Once there are bounds, a
 * float that was stored over integers is visited in the place of each of them. */
typedef void twin_scalar_visitor(void *context, size_t memory, uint64_t offset, twin_scalar type);
void twin_check_visit_differences(twin_check_state *check, twin_named_outcome reference,
                                  twin_named_outcome actual, twin_scalar_visitor *visit,
                                  void *context);

bool twin_check_differ(twin_check_state *check, const twin_outcome *reference,
                       const twin_outcome *actual);

/* unset.c: the bytes that the launch leaves unset. */

/* Whether any byte of a scalar is one. `context` is a twin_unset_part. For a twin_comparison. */
bool twin_unset_covers(void *context, uint64_t offset, twin_scalar type);

typedef struct twin_unset_part {
    const uint8_t *unset; /* as in twin_memory */
    uint64_t start;       /* the byte that offsets are from */
} twin_unset_part;

/* NULL if the memory has none, or that is not known. */
const uint8_t *twin_check_unset(const twin_check_state *check, size_t memory);

void twin_check_list_unset(twin_check_state *check, twin_check_outputs *outputs);

/* A difference as a `mismatch`. */
twin_finding twin_check_describe_difference(twin_check_state *check,
                                            const twin_difference *difference);

/* Adds a finding for each difference: a note for TWIN_VERDICT_MATCH. `detail` may be NULL. The
 * second puts the findings at `place`, unless its line is 0. */
void twin_check_report_differences(twin_check_state *check, const twin_differences *differences,
                                   twin_verdict verdict, const char *detail);
void twin_check_report_differences_at(twin_check_state *check, const twin_differences *differences,
                                      twin_verdict verdict, const char *detail,
                                      const twin_departure *departure);

/* Records that the outputs are acquitted: by a comparison that came to `agreement`, or by a bound.
 * `evidence` is what an exact agreement rests on. */
void twin_check_acquit(twin_check_state *check, twin_agreement agreement, twin_evidence evidence);

/* kernel.c: the kernel's own faults. */

/* Checks the kernel and settles its kernel_state, unless that has been done. */
void twin_check_examine(twin_check_state *check);

/* twin_examination_run(), which records a gap unless the run comes to its end or to a fault. False
 * if there is no report. */
bool twin_check_inspect(twin_check_state *check, twin_examination *exam,
                        twin_inspect_options options);

/* Records the gap that a run of the instrumented twin leaves by stopping. */
void twin_check_record_stop(twin_check_state *check, const twin_inspect_report *report,
                            twin_inspect_stop stop, const char *what);

twin_finding twin_fault_finding(const twin_fault *fault);

/* Adds a fault of the kernel, or counts it if the user has suppressed it. Whether it was added. */
bool twin_check_report_kernel_fault(twin_check_state *check, const twin_finding *finding);

/* For a device that has gone wrong: whether a warning may be why, which then becomes an error. */
bool twin_check_escalate_warnings(twin_check_state *check);

/* lockstep.c, sub_groups.c and widths.c: what the kernel assumes of a device. */

/* Reports the volatile races that lock-step cures, and leaves the examination inspected with it.
 * Where the user has suppressed them all, it leaves the examination as it is and gives true. */
bool twin_check_try_lockstep(twin_check_state *check);

/* Reports a kernel that is right at only some sub-group sizes. True if that accounts for the
 * examination's faults. */
bool twin_check_try_sub_groups(twin_check_state *check);

/* Another sub-group size at which `actual` is allowed, or 0. Unless every size could be ruled out,
 * `doubt` says so. */
uint32_t twin_check_find_sub_group(twin_check_state *check, twin_named_outcome actual,
                                   const char **doubt);

void twin_check_try_widths(twin_check_state *check);

/* bounds.c: what the specification allows. */

typedef enum twin_bounds_answer {
    TWIN_BOUNDS_ALLOWED,
    TWIN_BOUNDS_UNDECIDED, /* there is no bound, or a value differs that it does not decide */
    TWIN_BOUNDS_OUTSIDE
} twin_bounds_answer;

typedef struct twin_bounds_test {
    twin_bounds_answer kind;
    twin_status status;           /* of working out the bound */
    size_t undecided_memory;      /* the first with a value that the bound does not decide */
    twin_differences differences; /* what is not allowed; none if there is no bound to say so */
    twin_judgement total; /* over the memories. Its unplaced stores are those that were needed */
} twin_bounds_test;

/* Holds a finished run against the bounds of an examination. */
twin_bounds_test twin_check_test_bounds(twin_check_state *check, twin_examination *exam,
                                        twin_named_outcome actual);

/* Records the gap that an UNDECIDED test on the check's own examination leaves. */
void twin_check_record_undecided(twin_check_state *check, const twin_bounds_test *test);

/* blame.c and failure.c: a device that differs or fails. */

/* Reports what a difference between the reference and another run comes to, and the agreement. */
void twin_check_explain_difference(twin_check_state *check, twin_named_outcome reference,
                                   twin_named_outcome actual);

/* Reports what a failure of the device comes to. A device that was only slow is run to its end. */
void twin_check_explain_failure(twin_check_state *check);

/* Why the device cannot be blamed for anything that it does with this kernel, or NULL. */
const char *twin_check_why_no_blame(twin_check_state *check);

/* probe.c: whether the device is at hand, and its `as_` keeps bytes in the order of memory. */
bool twin_check_reshapes_as_twin(twin_check_state *check);

/* rerun.c: further runs of the device. */

/* Whether the device is at hand, and not merely what it once left. */
bool twin_check_can_rerun(const twin_check_state *check);

/* Runs the launch again, with build options added and dropped. Either may be NULL. */
void twin_check_rerun(twin_check_state *check, const char *added, const char *dropped,
                      twin_time_limits limits, twin_outcome *out);

/* For a result that `test` does not allow: the maths option, or else all of them, without which the
 * device's is no longer wrong or far from the twin's. NULL if there is none. */
const char *twin_check_find_ruinous_options(twin_check_state *check, const twin_bounds_test *test);

/* Lines that say which changes of options cure the device, and what its versions are. */
const char *twin_check_describe_reruns(twin_check_state *check, twin_time_limits limits);

/* Whether the device can build and run a trivial kernel; if not, the result is skipped. `slowness`
 * gets the device's time for that over the instrumented twin's, and may be NULL. */
bool twin_check_device_is_usable(twin_check_state *check, double *slowness);

#endif
