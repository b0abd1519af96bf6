/* With no device, holds lanes against the plain twin. */
#include "diffcheck/check/verdict/verdict.h"

static void explain_failure(twin_inquiry *inquiry, const twin_outcome *outcome, const char *side)
{
    twin_inquiry_examine(inquiry);
    if (inquiry->standing != TWIN_KERNEL_FAULTY) {
        twin_inquiry_report_failure(inquiry, outcome, side);
    }
}

/* Only the instrumented twin can run such a kernel, so its two address widths are the variants. */
static void judge_widths(twin_inquiry *inquiry)
{
    twin_agreement agreement = inquiry->result->agreement = inquiry->across_widths;
    if (agreement == TWIN_OUTPUTS_UNKNOWN) {
        twin_result_skip(inquiry->result, "only one variant of the twin runs in lock-step");
    } else if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        twin_inquiry_acquit(inquiry, TWIN_OUTPUTS_IDENTICAL,
                            agreement == TWIN_OUTPUTS_CLOSE ? TWIN_EVIDENCE_BOUND
                                                            : TWIN_EVIDENCE_BITS);
    }
}

twin_status twin_stage_variants(twin_inquiry *inquiry)
{
    if (inquiry->device || inquiry->standing == TWIN_KERNEL_FAULTY) {
        return TWIN_OK;
    }
    if (twin_inquiry_is_in_lockstep(inquiry)) {
        judge_widths(inquiry);
        return TWIN_OK;
    }
    if (inquiry->lanes.step != TWIN_STEP_DONE) {
        explain_failure(inquiry, &inquiry->lanes, "lanes twin");
        return TWIN_OK;
    }
    if (!twin_inquiry_use_plain(inquiry)) {
        explain_failure(inquiry, &inquiry->plain, "plain twin");
        return TWIN_OK;
    }
    twin_party plain = {&inquiry->plain, "plain"};
    twin_party lanes = {&inquiry->lanes, "lanes"};
    twin_agreement agreement = twin_inquiry_compare(inquiry, plain, lanes, NULL);
    if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        twin_inquiry_acquit(inquiry, agreement, TWIN_EVIDENCE_BITS);
        return TWIN_OK;
    }
    twin_inquiry_examine(inquiry);
    if (twin_inquiry_is_in_lockstep(inquiry)) {
        judge_widths(inquiry);
    } else {
        twin_inquiry_explain_difference(inquiry, plain, lanes);
    }
    return TWIN_OK;
}
