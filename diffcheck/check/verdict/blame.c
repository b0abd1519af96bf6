/* Decides what a difference comes to. A witness or a bound acquits; only a clean kernel outside its
 * bound, with the plain twin inside it, convicts. */
#include "diffcheck/check/verdict/verdict.h"

#include <inttypes.h>

const char *twin_inquiry_excuse(twin_inquiry *inquiry)
{
    if (inquiry->standing != TWIN_KERNEL_CLEAN) {
        return "the kernel was not checked to its end, so it may be at fault itself";
    }
    if (inquiry->is_hazard) {
        return "a suppressed fault leaves the kernel's behaviour undefined";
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
static bool unfused_twin_agrees(twin_inquiry *inquiry, twin_party actual)
{
    twin_outcome outcome;
    twin_inquiry_run_twin(inquiry, &inquiry->view.target, &(twin_emu_options){.unfused = true},
                          &outcome);
    bool agrees =
        outcome.step == TWIN_STEP_DONE && !twin_inquiry_differ(inquiry, &outcome, actual.outcome);
    twin_outcome_release(&outcome);
    return agrees;
}

/* Plain has the last word: no device is said to differ on the evidence of lanes alone. */
static twin_agreement compare_with_plain(twin_inquiry *inquiry, twin_party actual)
{
    if (!twin_inquiry_use_plain(inquiry)) {
        return TWIN_OUTPUTS_DIFFERENT;
    }
    twin_agreement agreement =
        twin_inquiry_compare(inquiry, (twin_party){&inquiry->plain, "twin"}, actual, NULL);
    const twin_view *view = &inquiry->view;
    if (agreement != TWIN_OUTPUTS_DIFFERENT && twin_view_is_clean(view) &&
        !view->report->order_dependent && !view->facts->uses_atomics) {
        twin_result_note(inquiry->result, "the twin's own variants disagree, which is a bug in "
                                          "cltwin; plain was taken as the reference");
    }
    return agreement;
}

/* How the device's result compares with the nearest of the twin's legal variants. */
static twin_agreement seek_witness(twin_inquiry *inquiry, twin_party actual)
{
    if (!inquiry->device || inquiry->request->hand_written ||
        twin_inquiry_is_in_lockstep(inquiry)) {
        return TWIN_OUTPUTS_DIFFERENT;
    }
    twin_agreement agreement = compare_with_plain(inquiry, actual);
    if (agreement == TWIN_OUTPUTS_DIFFERENT && inquiry->view.facts->uses_floats &&
        unfused_twin_agrees(inquiry, actual)) {
        twin_result_note(inquiry->result, "the device does not fuse a * b + c, which is allowed");
        return TWIN_OUTPUTS_CLOSE;
    }
    return agreement;
}

/* Why the twin's side of a difference cannot be trusted, or NULL. */
static const char *doubt_of_twin(twin_inquiry *inquiry, twin_party reference)
{
    twin_result *result = inquiry->result;
    if (twin_inquiry_is_in_lockstep(inquiry) && !inquiry->request->hand_written) {
        return NULL;
    }
    if (!inquiry->request->hand_written && !twin_inquiry_use_plain(inquiry)) {
        return twin_result_format(result, "the plain twin could not confirm the result: %s",
                                  twin_text_string(&inquiry->plain.error));
    }
    reference.outcome = inquiry->request->hand_written ? reference.outcome : &inquiry->plain;
    twin_ruling ruling = twin_inquiry_rule(inquiry, &inquiry->view, reference);
    if (ruling.kind != TWIN_RULING_OUTSIDE) {
        return ruling.doubt;
    }
    return inquiry->request->hand_written
               ? "the hand-written twin's result is not one that the kernel allows"
               : "the plain twin is outside what the instrumented twin allows: a bug in cltwin";
}

static void report_assumption(twin_inquiry *inquiry, const twin_differences *differences,
                              const char *broken)
{
    twin_result_report(inquiry->result, TWIN_VERDICT_NON_PORTABLE, TWIN_FINDING_LOCKSTEP,
                       inquiry->view.signature->place, "%s", broken);
    twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MATCH, NULL);
}

static void report_mismatch(twin_inquiry *inquiry, const twin_differences *differences,
                            const char *doubt)
{
    twin_inquiry_report_differences(inquiry, differences, TWIN_VERDICT_MISMATCH,
                                    twin_result_format(inquiry->result, "no blame: %s", doubt));
}

/* For a result that the bound does not allow. */
static void blame(twin_inquiry *inquiry, twin_party reference, const twin_ruling *ruling,
                  const twin_differences *differences)
{
    twin_result *result = inquiry->result;
    const char *doubt = ruling->doubt ? ruling->doubt : twin_inquiry_excuse(inquiry);
    doubt = doubt ? doubt : doubt_of_twin(inquiry, reference);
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
static twin_agreement accept_sub_group(twin_inquiry *inquiry, const twin_differences *differences,
                                       uint32_t size)
{
    const char *found = twin_result_format(inquiry->result,
                                           "the device's result is that of sub-groups of %u", size);
    if (inquiry->request->options.assumed.sub_group_size) {
        report_assumption(inquiry, differences,
                          twin_result_format(inquiry->result, "%s, and not of the declared %u",
                                             found, inquiry->view.target.sub_group_size));
        return TWIN_OUTPUTS_DIFFERENT;
    }
    twin_result_note(inquiry->result, "%s", found);
    return TWIN_OUTPUTS_CLOSE;
}

static twin_agreement judge(twin_inquiry *inquiry, twin_party reference, twin_party actual,
                            const twin_differences *differences)
{
    twin_ruling ruling = twin_inquiry_rule(inquiry, &inquiry->view, actual);
    if (ruling.kind == TWIN_RULING_ALLOWED) {
        /* With no device, or a twin that is not ours, the reference is on trial as well. */
        bool both = !inquiry->device || inquiry->request->hand_written;
        const char *doubt = both ? doubt_of_twin(inquiry, reference) : NULL;
        if (doubt) {
            report_mismatch(inquiry, differences, doubt);
            return TWIN_OUTPUTS_DIFFERENT;
        }
        twin_inquiry_note_freedom(inquiry, &ruling);
        return TWIN_OUTPUTS_CLOSE;
    }
    differences = ruling.differences.count ? &ruling.differences : differences;
    ruling.doubt = ruling.kind == TWIN_RULING_OUTSIDE ? NULL : ruling.doubt;
    uint32_t size = inquiry->device && inquiry->standing == TWIN_KERNEL_CLEAN
                        ? twin_inquiry_find_sub_group(inquiry, actual, &ruling.doubt)
                        : 0;
    if (size) {
        return accept_sub_group(inquiry, differences, size);
    }
    blame(inquiry, reference, &ruling, differences);
    return TWIN_OUTPUTS_DIFFERENT;
}

void twin_inquiry_explain_difference(twin_inquiry *inquiry, twin_party reference, twin_party actual)
{
    twin_inquiry_examine(inquiry);
    reference.outcome = inquiry->device ? inquiry->twin : reference.outcome;
    twin_differences differences;
    twin_agreement agreement = twin_inquiry_compare(inquiry, reference, actual, &differences);
    if (agreement == TWIN_OUTPUTS_DIFFERENT && inquiry->standing == TWIN_KERNEL_FAULTY) {
        twin_inquiry_report_differences(inquiry, &differences, TWIN_VERDICT_MATCH, NULL);
    } else if (agreement == TWIN_OUTPUTS_DIFFERENT) {
        agreement = seek_witness(inquiry, actual);
        if (agreement == TWIN_OUTPUTS_DIFFERENT) {
            agreement = judge(inquiry, reference, actual, &differences);
        }
    }
    twin_inquiry_set_agreement(inquiry, agreement);
}
