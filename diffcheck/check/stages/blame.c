/* Decides what a difference comes to: asks the methods, and draws the verdict from their rulings.
 * Only proof against a clean kernel, with the plain twin inside its bound, blames a device. */
#include "diffcheck/check/stages/dispute.h"

#include <inttypes.h>

const char *twin_check_why_no_blame(twin_check_state *check)
{
    if (check->kernel_state != TWIN_KERNEL_CLEAN || check->result->gap) {
        return "the kernel was not checked to its end, so it may be at fault itself";
    }
    if (check->is_hazard) {
        return "a suppressed fault leaves the kernel's behaviour undefined";
    }
    for (size_t i = 0; i < check->exam.report->warning_count; i++) {
        if (check->exam.report->warnings[i].harm == TWIN_HARM_IF_EXPLOITED) {
            return "the kernel breaks a rule that an optimiser may rely on";
        }
    }
    if (check->request->macros_unknown) {
        return "the device may define macros that the source tests, and so run other code";
    }
    if (check->request->target->lacks_infinities && check->exam.facts->uses_floats) {
        return "the device has no infinities or NaNs, and may give anything in their place";
    }
    const twin_kernel_facts *facts = check->exam.facts;
    if (facts->nonstandard || facts->open_choice) {
        return facts->nonstandard ? facts->nonstandard : facts->open_choice;
    }
    return facts->reshapes && check->device && !twin_check_reshapes_as_twin(check)
               ? "`as_` between different numbers of components is the device's to define, and "
                 "this "
                 "one is not known to keep the bytes in order"
               : NULL;
}

/* Where fusing is all that differs, this spares the bound and is exact even in a chaotic loop. */
static twin_agreement compare_with_unfused(twin_check_state *check, twin_named_outcome actual)
{
    twin_outcome outcome;
    twin_check_run_twin(check, &check->exam.target, &(twin_emu_options){.unfused = true}, &outcome);
    twin_agreement agreement =
        outcome.step == TWIN_STEP_DONE
            ? twin_check_compare(check, (twin_named_outcome){&outcome, "twin"}, actual, NULL)
            : TWIN_OUTPUTS_DIFFERENT;
    twin_outcome_release(&outcome);
    return agreement;
}

/* Compares with the twin that runs one work-item at a time, which then becomes the reference. */
static twin_agreement compare_with_plain(twin_check_state *check, twin_named_outcome actual)
{
    if (!twin_check_use_inspection(check) && !twin_check_use_plain(check)) {
        return TWIN_OUTPUTS_DIFFERENT;
    }
    twin_agreement agreement =
        twin_check_compare(check, (twin_named_outcome){check->twin, "twin"}, actual, NULL);
    const twin_examination *exam = &check->exam;
    if (agreement != TWIN_OUTPUTS_DIFFERENT && twin_examination_is_clean(exam) &&
        !exam->report->order_dependent && !exam->facts->uses_atomics && !exam->facts->open_choice) {
        twin_result_note(check->result, "the twin's own variants disagree, which is a bug in "
                                        "cltwin; lanes was not taken as the reference");
    }
    return agreement;
}

/* Whether a legal variant of the twin gives the device's result, which is then acquitted. */
static bool has_witness(twin_check_state *check, twin_named_outcome actual)
{
    if (!check->device || check->request->hand_written || twin_check_is_in_lockstep(check)) {
        return false;
    }
    twin_evidence evidence = TWIN_EVIDENCE_BITS;
    twin_agreement agreement = compare_with_plain(check, actual);
    if (agreement == TWIN_OUTPUTS_DIFFERENT && check->exam.facts->uses_floats) {
        evidence = TWIN_EVIDENCE_WITNESS;
        agreement = compare_with_unfused(check, actual);
    }
    if (agreement == TWIN_OUTPUTS_DIFFERENT) {
        return false;
    }
    if (evidence == TWIN_EVIDENCE_WITNESS) {
        twin_result_note(check->result, "the device does not fuse a * b + c, which is allowed");
    }
    twin_check_acquit(check, agreement, evidence);
    return true;
}

static void report_mismatch(twin_check_state *check, const twin_differences *differences,
                            const char *doubt)
{
    twin_check_report_differences(check, differences, TWIN_VERDICT_MISMATCH,
                                  twin_result_format(check->result, "no blame: %s", doubt));
}

/* Plain has the last word: no device is blamed on the evidence of lanes or the bounds alone. False,
 * having reported the differences, unless the twin's side is within the bounds. */
static bool twin_is_confirmed(twin_check_state *check, twin_named_outcome reference,
                              twin_named_outcome actual, const twin_differences *differences)
{
    bool by_hand = check->request->hand_written;
    if (twin_check_is_in_lockstep(check) && !by_hand) {
        return true;
    }
    if (!by_hand && !twin_check_use_plain(check)) {
        twin_check_report_failure(check, &check->plain, "plain twin");
        twin_check_report_differences(check, differences, TWIN_VERDICT_MATCH, NULL);
        return false;
    }
    if (!check->exam.has_bound) {
        return true;
    }
    reference.outcome = by_hand ? reference.outcome : &check->plain;
    twin_bounds_test test = twin_check_test_bounds(check, &check->exam, reference);
    if (test.kind == TWIN_BOUNDS_OUTSIDE ||
        (!by_hand && check->device &&
         !twin_check_differ(check, reference.outcome, actual.outcome))) {
        const char *open_choice = check->exam.facts->open_choice;
        report_mismatch(check, differences,
                        open_choice ? open_choice
                        : by_hand
                            ? "the hand-written twin's result is not one that the kernel allows"
                            : "the plain twin is outside what the instrumented twin allows: a "
                              "bug in cltwin");
        return false;
    }
    /* A hand-written twin is on trial itself. Ours may be as loosely bounded as it likes. */
    if (test.status != TWIN_OK || (by_hand && test.kind == TWIN_BOUNDS_UNDECIDED)) {
        twin_check_record_undecided(check, &test);
        twin_check_report_differences(check, differences, TWIN_VERDICT_MATCH, NULL);
        return false;
    }
    return true;
}

static void report_assumption(twin_check_state *check, const twin_differences *differences,
                              const char *broken)
{
    twin_result_report(check->result, TWIN_VERDICT_NON_PORTABLE, TWIN_FINDING_LOCKSTEP,
                       check->exam.signature->place, "%s", broken);
    twin_check_report_differences(check, differences, TWIN_VERDICT_MATCH, NULL);
}

/* For a result that is wrong, where the twin's is confirmed. */
static void blame(twin_check_state *check, const twin_dispute *dispute,
                  const twin_bounds_test *test, const twin_differences *differences)
{
    twin_result *result = check->result;
    if (check->device && twin_check_escalate_warnings(check)) {
        twin_check_report_differences(check, differences, TWIN_VERDICT_MATCH, NULL);
        return;
    }
    twin_ruling ruling = twin_dispute_outcome(dispute, &result->evidence);
    const char *doubt = twin_check_why_no_blame(check);
    if (!doubt && check->request->hand_written) {
        doubt = "the hand-written twin's result is allowed and the other is not; check the kernel "
                "with its translated twin";
    } else if (!doubt && !check->device) {
        doubt = "lanes is outside what the instrumented twin allows: a bug in cltwin";
    } else if (!doubt && check->exam.report->relaxed_place.line) {
        doubt = "unsafe maths lets a device overflow in this kernel, though the result is wrong "
                "without it too";
    } else if (!doubt && ruling != TWIN_RULING_CONVICTED) {
        doubt = result->evidence == TWIN_EVIDENCE_REPLAY ? "the evidence is from another run"
                                                         : "the evidence is statistical";
    }
    const char *detail = dispute->detail ? dispute->detail : "";
    if (doubt) {
        twin_check_report_differences_at(
            check, differences, TWIN_VERDICT_MISMATCH,
            twin_result_format(result, "%sno blame: %s", detail, doubt), dispute->departure);
    } else if (twin_check_is_in_lockstep(check)) {
        report_assumption(check, differences,
                          twin_result_format(result,
                                             "the device's result is not that of %u work-items in "
                                             "lock-step, which the kernel relies on",
                                             check->exam.options.lockstep));
    } else {
        if (test->total.missing) {
            detail = twin_result_format(
                result, "%sthe device lacks %" PRIu64 " of the values that may come in any order\n",
                detail, test->total.missing);
        }
        const char *reruns = twin_check_describe_reruns(check, twin_check_device_limits(check));
        twin_check_report_differences_at(check, differences, TWIN_VERDICT_DEVICE_BUG,
                                         twin_result_format(result, "%s%s", detail, reruns),
                                         dispute->departure);
    }
}

/* A driver chooses the size for each kernel, so the profile's is only an estimate. */
static void accept_sub_group(twin_check_state *check, const twin_differences *differences,
                             uint32_t size)
{
    const char *found =
        twin_result_format(check->result, "the device's result is that of sub-groups of %u", size);
    if (check->request->options.assumed.sub_group_size) {
        report_assumption(check, differences,
                          twin_result_format(check->result, "%s, and not of the declared %u", found,
                                             check->exam.target.sub_group_size));
    } else {
        twin_result_note(check->result, "%s", found);
        twin_check_acquit(check, TWIN_OUTPUTS_IDENTICAL, TWIN_EVIDENCE_BOUND);
    }
}

/* Reports a result that a maths option has ruined, as it may: the bounds are too loose to exclude
 * it, or the option lets the device leave them. False if that is not what happened. */
static bool blame_option(twin_check_state *check, const twin_dispute *dispute,
                         const twin_bounds_test *test, const twin_differences *differences)
{
    if (!check->device || check->kernel_state != TWIN_KERNEL_CLEAN || test->status != TWIN_OK) {
        return false;
    }
    twin_place place = check->exam.report->relaxed_place;
    bool is_outside = test->kind == TWIN_BOUNDS_OUTSIDE;
    if (is_outside ? !place.line : !test->total.differing_far) {
        return false;
    }
    const char *options = twin_check_find_ruinous_options(check, test);
    if (options) {
        twin_result_report(
            check->result, TWIN_VERDICT_NON_PORTABLE, TWIN_FINDING_IMPLEMENTATION_DEFINED,
            place.line ? place : check->exam.signature->place,
            "the result is ruined by %s, and is right without it%s", options,
            place.line ? ": it lets a device overflow or lose all accuracy here" : "");
    } else if (is_outside && !twin_dispute_can_exclude_overflow(dispute, check)) {
        twin_result_give_up(check->result, TWIN_GAP_LOOSE_BOUND,
                            "the outputs differ, but unsafe maths lets a device overflow or lose "
                            "all accuracy at %s:%u. Check the kernel without that option",
                            place.file, place.line);
    } else {
        return false;
    }
    twin_check_report_differences(check, differences, TWIN_VERDICT_MATCH, NULL);
    return true;
}

/* Reports a result that the bounds do not allow, if a choice of the device's may be why. */
static bool blame_choice(twin_check_state *check, const twin_dispute *dispute,
                         const twin_bounds_test *test, const twin_differences *differences)
{
    const char *open_choice =
        check->request->macros_unknown ? twin_check_why_no_blame(check) : NULL;
    uint32_t size = check->device && check->kernel_state == TWIN_KERNEL_CLEAN
                        ? twin_check_find_sub_group(check, dispute->actual, &open_choice)
                        : 0;
    if (size) {
        accept_sub_group(check, differences, size);
        return true;
    }
    if (!open_choice) {
        return blame_option(check, dispute, test, differences);
    }
    if (test->kind == TWIN_BOUNDS_UNDECIDED) {
        twin_check_record_undecided(check, test);
    } else {
        twin_result_give_up(check->result, TWIN_GAP_DEVICE_CHOICE, "the outputs differ, but %s",
                            open_choice);
    }
    twin_check_report_differences(check, differences, TWIN_VERDICT_MATCH, NULL);
    return true;
}

/* The methods that go beyond the bounds, the cheapest first. */
static void ask_methods(twin_check_state *check, twin_dispute *dispute)
{
    static twin_method *const methods[] = {twin_method_spread, twin_method_schedules,
                                           twin_method_replay, NULL};
    if (!dispute->count || !twin_examination_is_clean(&check->exam) ||
        check->request->hand_written || check->request->macros_unknown ||
        twin_check_is_in_lockstep(check)) {
        return;
    }
    for (size_t i = 0; methods[i]; i++) {
        methods[i](check, dispute);
    }
}

static void conclude(twin_check_state *check, const twin_dispute *dispute,
                     const twin_bounds_test *test, const twin_differences *differences)
{
    twin_evidence evidence = TWIN_EVIDENCE_NONE;
    twin_ruling ruling =
        dispute->count ? twin_dispute_outcome(dispute, &evidence) : TWIN_RULING_OPEN;
    bool is_wrong = ruling == TWIN_RULING_CONVICTED || ruling == TWIN_RULING_IMPLAUSIBLE;
    /* With no device, or a twin that is not ours, the reference is on trial as well. */
    bool tries_reference = is_wrong || !check->device || check->request->hand_written;
    twin_differences wrong = is_wrong && test->kind != TWIN_BOUNDS_OUTSIDE
                                 ? twin_dispute_differences(dispute, check, ruling)
                                 : *differences;
    if (ruling == TWIN_RULING_OPEN) {
        twin_dispute_record_open(dispute, check, test);
        twin_check_report_differences(check, differences, TWIN_VERDICT_MATCH, NULL);
    } else if (tries_reference &&
               !twin_is_confirmed(check, dispute->reference, dispute->actual, &wrong)) {
        return;
    } else if (is_wrong) {
        blame(check, dispute, test, &wrong);
    } else {
        twin_check_acquit(check, TWIN_OUTPUTS_IDENTICAL, evidence);
    }
}

static void judge(twin_check_state *check, twin_named_outcome reference, twin_named_outcome actual,
                  const twin_differences *differences)
{
    twin_dispute dispute;
    twin_bounds_test test = twin_dispute_open_with_bounds(&dispute, check, reference, actual);
    if (test.kind == TWIN_BOUNDS_OUTSIDE && test.differences.count) {
        differences = &test.differences;
    }
    if (test.kind == TWIN_BOUNDS_ALLOWED || !blame_choice(check, &dispute, &test, differences)) {
        ask_methods(check, &dispute);
        conclude(check, &dispute, &test, differences);
    }
    twin_dispute_release(&dispute);
}

void twin_check_explain_difference(twin_check_state *check, twin_named_outcome reference,
                                   twin_named_outcome actual)
{
    twin_check_examine(check);
    /* What a compiled twin makes of a faulty kernel depends on its threads. */
    if (check->kernel_state == TWIN_KERNEL_FAULTY && !check->request->hand_written) {
        twin_check_use_inspection(check);
    }
    reference.outcome = check->device ? check->twin : reference.outcome;
    twin_differences differences;
    twin_agreement agreement = twin_check_compare(check, reference, actual, &differences);
    check->result->agreement = agreement;
    if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        twin_check_acquit(check, agreement, TWIN_EVIDENCE_BITS);
    } else if (check->kernel_state == TWIN_KERNEL_FAULTY) {
        twin_check_report_differences(check, &differences, TWIN_VERDICT_MATCH, NULL);
    } else if (!has_witness(check, actual)) {
        judge(check, reference, actual, &differences);
    }
}
