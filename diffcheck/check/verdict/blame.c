/* Decides what a difference comes to. A witness or a bound acquits; only a clean kernel outside its
 * bound, with the plain twin inside it, convicts. */
#include "diffcheck/check/verdict/verdict.h"

#include <inttypes.h>

const char *twin_inquiry_excuse(twin_inquiry *inquiry)
{
    if (inquiry->standing != TWIN_KERNEL_CLEAN || inquiry->result->gap) {
        return "the kernel was not checked to its end, so it may be at fault itself";
    }
    if (inquiry->is_hazard) {
        return "a suppressed fault leaves the kernel's behaviour undefined";
    }
    for (size_t i = 0; i < inquiry->view.report->warning_count; i++) {
        if (inquiry->view.report->warnings[i].harm == TWIN_HARM_IF_EXPLOITED) {
            return "the kernel breaks a rule that an optimiser may rely on";
        }
    }
    if (inquiry->request->macros_unknown) {
        return "the device may define macros that the source tests, and so run other code";
    }
    if (inquiry->request->target->lacks_infinities && inquiry->view.facts->uses_floats) {
        return "the device has no infinities or NaNs, and may give anything in their place";
    }
    return inquiry->view.facts->nonstandard;
}

/* Where fusing is all that differs, this spares the bound and is exact even in a chaotic loop. */
static twin_agreement compare_with_unfused(twin_inquiry *inquiry, twin_party actual)
{
    twin_outcome outcome;
    twin_inquiry_run_twin(inquiry, &inquiry->view.target, &(twin_emu_options){.unfused = true},
                          &outcome);
    twin_agreement agreement =
        outcome.step == TWIN_STEP_DONE
            ? twin_inquiry_compare(inquiry, (twin_party){&outcome, "twin"}, actual, NULL)
            : TWIN_OUTPUTS_DIFFERENT;
    twin_outcome_release(&outcome);
    return agreement;
}

/* Compares with the twin that runs one work-item at a time, which then becomes the reference. */
static twin_agreement compare_with_plain(twin_inquiry *inquiry, twin_party actual)
{
    if (!twin_inquiry_use_inspection(inquiry) && !twin_inquiry_use_plain(inquiry)) {
        return TWIN_OUTPUTS_DIFFERENT;
    }
    twin_agreement agreement =
        twin_inquiry_compare(inquiry, (twin_party){inquiry->twin, "twin"}, actual, NULL);
    const twin_view *view = &inquiry->view;
    if (agreement != TWIN_OUTPUTS_DIFFERENT && twin_view_is_clean(view) &&
        !view->report->order_dependent && !view->facts->uses_atomics) {
        twin_result_note(inquiry->result, "the twin's own variants disagree, which is a bug in "
                                          "cltwin; lanes was not taken as the reference");
    }
    return agreement;
}

/* Whether a legal variant of the twin gives the device's result, which is then acquitted. */
static bool has_witness(twin_inquiry *inquiry, twin_party actual)
{
    if (!inquiry->device || inquiry->request->hand_written ||
        twin_inquiry_is_in_lockstep(inquiry)) {
        return false;
    }
    twin_evidence evidence = TWIN_EVIDENCE_BITS;
    twin_agreement agreement = compare_with_plain(inquiry, actual);
    if (agreement == TWIN_OUTPUTS_DIFFERENT && inquiry->view.facts->uses_floats) {
        evidence = TWIN_EVIDENCE_WITNESS;
        agreement = compare_with_unfused(inquiry, actual);
    }
    if (agreement == TWIN_OUTPUTS_DIFFERENT) {
        return false;
    }
    if (evidence == TWIN_EVIDENCE_WITNESS) {
        twin_result_note(inquiry->result, "the device does not fuse a * b + c, which is allowed");
    }
    twin_inquiry_acquit(inquiry, agreement, evidence);
    return true;
}

static void report_mismatch(twin_inquiry *inquiry, const twin_differences *differences,
                            const char *doubt)
{
    twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MISMATCH,
                                    twin_result_format(inquiry->result, "no blame: %s", doubt));
}

/* Plain has the last word: no device is blamed on the evidence of lanes or the bounds alone. False,
 * having reported the differences, unless the twin's side is within the bounds. */
static bool twin_is_confirmed(twin_inquiry *inquiry, twin_party reference, twin_party actual,
                              const twin_differences *differences)
{
    bool by_hand = inquiry->request->hand_written;
    if (twin_inquiry_is_in_lockstep(inquiry) && !by_hand) {
        return true;
    }
    if (!by_hand && !twin_inquiry_use_plain(inquiry)) {
        twin_inquiry_report_failure(inquiry, &inquiry->plain, "plain twin");
        twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MATCH, NULL);
        return false;
    }
    reference.outcome = by_hand ? reference.outcome : &inquiry->plain;
    twin_ruling ruling = twin_inquiry_rule(inquiry, &inquiry->view, reference);
    if (ruling.kind == TWIN_RULING_OUTSIDE ||
        (!by_hand && inquiry->device &&
         !twin_inquiry_differ(inquiry, reference.outcome, actual.outcome))) {
        report_mismatch(inquiry, differences,
                        by_hand ? "the hand-written twin's result is not one that the kernel allows"
                                : "the plain twin is outside what the instrumented twin allows: a "
                                  "bug in cltwin");
        return false;
    }
    /* A hand-written twin is on trial itself. Ours may be as loosely bounded as it likes. */
    if (ruling.status != TWIN_OK || (by_hand && ruling.kind == TWIN_RULING_UNDECIDED)) {
        twin_inquiry_record_undecided(inquiry, &ruling);
        twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MATCH, NULL);
        return false;
    }
    return true;
}

static void report_assumption(twin_inquiry *inquiry, const twin_differences *differences,
                              const char *broken)
{
    twin_result_report(inquiry->result, TWIN_VERDICT_NON_PORTABLE, TWIN_FINDING_LOCKSTEP,
                       inquiry->view.signature->place, "%s", broken);
    twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MATCH, NULL);
}

/* For a result that the bound does not allow, where the twin's is confirmed. */
static void blame(twin_inquiry *inquiry, const twin_ruling *ruling,
                  const twin_differences *differences)
{
    twin_result *result = inquiry->result;
    if (inquiry->device && twin_inquiry_escalate_warnings(inquiry)) {
        twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MATCH, NULL);
        return;
    }
    const char *doubt = twin_inquiry_excuse(inquiry);
    if (!doubt && inquiry->request->hand_written) {
        doubt = "the hand-written twin's result is allowed and the other is not; check the kernel "
                "with its translated twin";
    } else if (!doubt && !inquiry->device) {
        doubt = "lanes is outside what the instrumented twin allows: a bug in cltwin";
    }
    if (doubt) {
        report_mismatch(inquiry, differences, doubt);
    } else if (twin_inquiry_is_in_lockstep(inquiry)) {
        report_assumption(inquiry, differences,
                          twin_result_format(result,
                                             "the device's result is not that of %u work-items in "
                                             "lock-step, which the kernel relies on",
                                             inquiry->view.options.lockstep));
    } else {
        const char *evidence = twin_inquiry_question(inquiry, twin_inquiry_device_limits(inquiry));
        if (ruling->total.missing) {
            evidence = twin_result_format(
                result, "the device lacks %" PRIu64 " of the values that may come in any order\n%s",
                ruling->total.missing, evidence);
        }
        twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_DEVICE_BUG, evidence);
    }
}

/* A driver chooses the size for each kernel, so the profile's is only an estimate. */
static void accept_sub_group(twin_inquiry *inquiry, const twin_differences *differences,
                             uint32_t size)
{
    const char *found = twin_result_format(inquiry->result,
                                           "the device's result is that of sub-groups of %u", size);
    if (inquiry->request->options.assumed.sub_group_size) {
        report_assumption(inquiry, differences,
                          twin_result_format(inquiry->result, "%s, and not of the declared %u",
                                             found, inquiry->view.target.sub_group_size));
    } else {
        twin_result_note(inquiry->result, "%s", found);
        twin_inquiry_acquit(inquiry, TWIN_OUTPUTS_IDENTICAL, TWIN_EVIDENCE_BOUND);
    }
}

static void judge(twin_inquiry *inquiry, twin_party reference, twin_party actual,
                  const twin_differences *differences)
{
    twin_ruling ruling = twin_inquiry_rule(inquiry, &inquiry->view, actual);
    if (ruling.kind == TWIN_RULING_ALLOWED) {
        /* With no device, or a twin that is not ours, the reference is on trial as well. */
        bool both = !inquiry->device || inquiry->request->hand_written;
        if (!both || twin_is_confirmed(inquiry, reference, actual, differences)) {
            twin_inquiry_acquit(inquiry, TWIN_OUTPUTS_IDENTICAL, TWIN_EVIDENCE_BOUND);
        }
        return;
    }
    const char *open_choice =
        inquiry->request->macros_unknown ? twin_inquiry_excuse(inquiry) : NULL;
    uint32_t size = inquiry->device && inquiry->standing == TWIN_KERNEL_CLEAN
                        ? twin_inquiry_find_sub_group(inquiry, actual, &open_choice)
                        : 0;
    if (ruling.kind == TWIN_RULING_OUTSIDE && ruling.differences.count) {
        differences = &ruling.differences;
    }
    if (size) {
        accept_sub_group(inquiry, differences, size);
    } else if (ruling.kind == TWIN_RULING_UNDECIDED) {
        twin_inquiry_record_undecided(inquiry, &ruling);
        twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MATCH, NULL);
    } else if (open_choice) {
        twin_result_give_up(inquiry->result, TWIN_GAP_DEVICE_CHOICE, "the outputs differ, but %s",
                            open_choice);
        twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MATCH, NULL);
    } else if (twin_is_confirmed(inquiry, reference, actual, differences)) {
        blame(inquiry, &ruling, differences);
    }
}

void twin_inquiry_explain_difference(twin_inquiry *inquiry, twin_party reference, twin_party actual)
{
    twin_inquiry_examine(inquiry);
    /* What a compiled twin makes of a faulty kernel depends on its threads. */
    if (inquiry->standing == TWIN_KERNEL_FAULTY && !inquiry->request->hand_written) {
        twin_inquiry_use_inspection(inquiry);
    }
    reference.outcome = inquiry->device ? inquiry->twin : reference.outcome;
    twin_differences differences;
    twin_agreement agreement = twin_inquiry_compare(inquiry, reference, actual, &differences);
    inquiry->result->agreement = agreement;
    if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        twin_inquiry_acquit(inquiry, agreement, TWIN_EVIDENCE_BITS);
    } else if (inquiry->standing == TWIN_KERNEL_FAULTY) {
        twin_inquiry_report_differences(inquiry, &differences, TWIN_VERDICT_MATCH, NULL);
    } else if (!has_witness(inquiry, actual)) {
        judge(inquiry, reference, actual, &differences);
    }
}
