/* With no device, holds lanes against the plain twin. */
#include "diffcheck/check/stages/stages.h"

static void explain_failure(twin_check_state *check, const twin_outcome *outcome, const char *side)
{
    twin_check_examine(check);
    if (check->kernel_state != TWIN_KERNEL_FAULTY) {
        twin_check_report_failure(check, outcome, side);
    }
}

/* Only the instrumented twin can run such a kernel, so its two address widths are the variants. */
static void judge_widths(twin_check_state *check)
{
    twin_agreement agreement = check->result->agreement = check->across_widths;
    if (agreement == TWIN_OUTPUTS_UNKNOWN) {
        twin_result_skip(check->result, "only one variant of the twin runs in lock-step");
    } else if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        twin_check_acquit(check, TWIN_OUTPUTS_IDENTICAL,
                          agreement == TWIN_OUTPUTS_CLOSE ? TWIN_EVIDENCE_BOUND
                                                          : TWIN_EVIDENCE_BITS);
    }
}

twin_status twin_stage_variants(twin_check_state *check)
{
    if (check->device || check->kernel_state == TWIN_KERNEL_FAULTY) {
        return TWIN_OK;
    }
    if (twin_check_is_in_lockstep(check)) {
        judge_widths(check);
        return TWIN_OK;
    }
    if (check->lanes.step != TWIN_STEP_DONE) {
        explain_failure(check, &check->lanes, "lanes twin");
        return TWIN_OK;
    }
    if (!twin_check_use_plain(check)) {
        explain_failure(check, &check->plain, "plain twin");
        return TWIN_OK;
    }
    twin_named_outcome plain = {&check->plain, "plain"};
    twin_named_outcome lanes = {&check->lanes, "lanes"};
    twin_agreement agreement = twin_check_compare(check, plain, lanes, NULL);
    if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        twin_check_acquit(check, agreement, TWIN_EVIDENCE_BITS);
        return TWIN_OK;
    }
    twin_check_examine(check);
    if (twin_check_is_in_lockstep(check)) {
        judge_widths(check);
    } else {
        twin_check_explain_difference(check, plain, lanes);
    }
    return TWIN_OK;
}
