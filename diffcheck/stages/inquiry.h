/* One check in progress, and the stages that it goes through. check.c has their order. */
#ifndef TWIN_DIFFCHECK_STAGES_INQUIRY_H
#define TWIN_DIFFCHECK_STAGES_INQUIRY_H

#include "diffcheck/check.h"
#include "diffcheck/compare.h"

typedef struct twin_inquiry {
    twin_runner *runner;
    const twin_check_request *request;
    twin_result *result;
    twin_launch launch; /* the request's, with its local size settled */
    bool closed;        /* a stage has left nothing for the later ones to do */

    twin_outcome lanes, plain, own_device;
    const twin_outcome *twin;   /* the reference: lanes, or plain once that has had to run */
    const twin_outcome *device; /* `own_device` or the request's `observed`; NULL with no device */
} twin_inquiry;

/* A stage adds findings to the result. It fails only as twin_check() does. */
typedef twin_status twin_stage(twin_inquiry *inquiry);

twin_stage twin_stage_fit;      /* settles the range; skips what the device or the twin lacks */
twin_stage twin_stage_layout;   /* the sizes of the host's structs */
twin_stage twin_stage_twin;     /* runs the twin */
twin_stage twin_stage_device;   /* runs the device */
twin_stage twin_stage_outputs;  /* compares the two, confirmed by plain */
twin_stage twin_stage_variants; /* with no device, compares the twin's variants */
twin_stage twin_stage_expected; /* compares each side with the expected values */

/* Running. */

twin_time_limits twin_inquiry_twin_limits(const twin_inquiry *inquiry);
twin_time_limits twin_inquiry_device_limits(const twin_inquiry *inquiry);
void twin_inquiry_run_twin(twin_inquiry *inquiry, const twin_profile *target, twin_emitter emitter,
                           twin_outcome *out);

/* Runs plain unless it has run, and makes it the reference. False if it failed. */
bool twin_inquiry_use_plain(twin_inquiry *inquiry);

/* Turns a failed run into a finding, or into the reason for skipping. `side` is as below. */
void twin_inquiry_report_failure(twin_inquiry *inquiry, const twin_outcome *outcome,
                                 const char *side);

/* Comparing. */

/* A finished run, and its name in a twin_difference. */
typedef struct twin_party {
    const twin_outcome *outcome;
    const char *side;
} twin_party;

/* What is compared for a buffer or image argument, but for the two sides' bytes and names. */
twin_comparison twin_inquiry_comparison(const twin_inquiry *inquiry, size_t arg);

/* Compares every buffer and image. With `report`, each that differs becomes a `mismatch`. */
twin_agreement twin_inquiry_compare(twin_inquiry *inquiry, twin_party reference, twin_party actual,
                                    bool report);
void twin_inquiry_report_difference(twin_inquiry *inquiry, const twin_difference *difference);

/* Records how the comparison that decides the verdict went. */
void twin_inquiry_set_agreement(twin_inquiry *inquiry, twin_agreement agreement);

#endif
