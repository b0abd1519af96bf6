/* One check in progress, and the stages that it goes through. check.c has their order. */
#ifndef TWIN_DIFFCHECK_STAGES_INQUIRY_H
#define TWIN_DIFFCHECK_STAGES_INQUIRY_H

#include "diffcheck/check/check.h"
#include "diffcheck/check/compare.h"
#include "diffcheck/check/verdict/view.h"

/* What the instrumented twin has made of the kernel. */
typedef enum twin_standing {
    TWIN_KERNEL_UNEXAMINED,
    TWIN_KERNEL_UNKNOWN, /* it could not be run to its end */
    TWIN_KERNEL_CLEAN,   /* but for what the user has suppressed */
    TWIN_KERNEL_FAULTY
} twin_standing;

typedef struct twin_inquiry {
    twin_runner *runner;
    const twin_check_request *request;
    twin_result *result;
    twin_launch launch; /* the request's, with its local size settled */
    bool closed;        /* a stage has left nothing for the later ones to do */

    twin_view view; /* as the request's target sees it, but with a sub-group size that is assumed */
    twin_standing standing;
    bool may_not_end;  /* a fault, suppressed or not, is an endless loop or a wait for another group
                        */
    bool is_exploited; /* the device went wrong, and a TWIN_HARM_IF_EXPLOITED warning may be why */
    bool is_hazard; /* a fault, suppressed or not, could crash or hang whatever runs the kernel */

    twin_outcome lanes, plain, own_device;
    twin_outcome *twin; /* the reference: lanes, plain once that has had to run, or the view's */
    const twin_outcome *device; /* `own_device` or the request's `observed`; NULL with no device */
    twin_agreement across_widths;
} twin_inquiry;

/* A stage adds findings to the result. It fails only as twin_check() does. */
typedef twin_status twin_stage(twin_inquiry *inquiry);

twin_stage twin_stage_fit;      /* settles the range; skips what the device or the twin lacks */
twin_stage twin_stage_layout;   /* the sizes of the host's structs */
twin_stage twin_stage_kernel;   /* examines the kernel, unless that is to wait for a difference */
twin_stage twin_stage_twin;     /* runs the twin */
twin_stage twin_stage_device;   /* runs the device, and explains its failure */
twin_stage twin_stage_outputs;  /* judges the device's results */
twin_stage twin_stage_variants; /* with no device, judges those of the twin's variants */
twin_stage twin_stage_printed;  /* judges what the device printed */
twin_stage twin_stage_probe;    /* asks the device how it lays out the shared structs */
twin_stage twin_stage_expected; /* compares each side with the expected values */

/* Records the gap that the latest error leaves. `what` says what could not be done. */
void twin_inquiry_give_up(twin_inquiry *inquiry, twin_status status, const char *what);

/* Adds the examination's warnings, once it is known whether the outputs agree (kernel.c). */
void twin_inquiry_report_warnings(twin_inquiry *inquiry);

/* Takes the marks out of what a twin printed (printed.c). */
void twin_printed_join(twin_text *printed);

/* Running. */

twin_launch_cost twin_inquiry_cost(const twin_inquiry *inquiry);
twin_time_limits twin_inquiry_device_limits(const twin_inquiry *inquiry);

/* `variant` gives the emitter and the rounding. */
void twin_inquiry_run_twin(twin_inquiry *inquiry, const twin_profile *target,
                           const twin_emu_options *variant, twin_outcome *out);

/* Runs plain unless it has run, and makes it the reference. False if it failed. */
bool twin_inquiry_use_plain(twin_inquiry *inquiry);

/* Makes what the instrumented twin left the reference. False if it did not get to the end. */
bool twin_inquiry_use_inspection(twin_inquiry *inquiry);

/* Whether the kernel relies on a declared lock-step, which only the instrumented twin has. */
bool twin_inquiry_is_in_lockstep(const twin_inquiry *inquiry);

/* A failed run as a `mismatch`. False, having recorded a gap or a reason for skipping, where the
 * failure says nothing of the kernel or the device. `side` is as below. */
bool twin_inquiry_describe_failure(twin_inquiry *inquiry, const twin_outcome *outcome,
                                   const char *side, twin_finding *out);
void twin_inquiry_report_failure(twin_inquiry *inquiry, const twin_outcome *outcome,
                                 const char *side);

/* Comparing. */

/* A finished run, and its name in a twin_difference. */
typedef struct twin_party {
    const twin_outcome *outcome;
    const char *side;
} twin_party;

/* The arguments that differ between two runs. It is in the result's arena. */
typedef struct twin_differences {
    struct twin_arg_difference {
        size_t arg;
        twin_difference difference;
    } * items;
    size_t count;
} twin_differences;

/* What is compared for a buffer or image argument, but for the two sides' bytes and names. */
twin_comparison twin_inquiry_comparison(const twin_inquiry *inquiry, size_t arg);

/* Compares every buffer and image. `out` may be NULL. */
twin_agreement twin_inquiry_compare(twin_inquiry *inquiry, twin_party reference, twin_party actual,
                                    twin_differences *out);
bool twin_inquiry_differ(twin_inquiry *inquiry, const twin_outcome *reference,
                         const twin_outcome *actual);

/* unset.c: the bytes that the launch leaves unset. */

/* Whether any byte of a scalar is one. `context` is a twin_unset_part. For a twin_comparison. */
bool twin_unset_covers(void *context, uint64_t offset, twin_scalar type);

typedef struct twin_unset_part {
    const uint8_t *unset; /* as in twin_memory */
    uint64_t start;       /* the byte that offsets are from */
} twin_unset_part;

/* NULL if the memory has none, or that is not known. */
const uint8_t *twin_inquiry_unset(const twin_inquiry *inquiry, size_t memory);

void twin_inquiry_list_unset(twin_inquiry *inquiry, twin_check_outputs *outputs);

/* A difference as a `mismatch`. */
twin_finding twin_inquiry_describe_difference(twin_inquiry *inquiry,
                                              const twin_difference *difference);

/* Adds a finding for each difference: a note for TWIN_VERDICT_MATCH. `evidence` may be NULL. */
void twin_inquiry_report_differences(twin_inquiry *inquiry, const twin_differences *differences,
                                     twin_verdict verdict, const char *evidence);

/* Records that the outputs are acquitted: by a comparison that came to `agreement`, or by a bound.
 * `evidence` is what an exact agreement rests on. */
void twin_inquiry_acquit(twin_inquiry *inquiry, twin_agreement agreement, twin_evidence evidence);

#endif
