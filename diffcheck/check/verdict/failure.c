/* Decides what a device's failure to build or to finish comes to. */
#include "core/range.h"
#include "diffcheck/check/verdict/verdict.h"

#include <string.h>

/* OpenCL states no limit for private memory, but a CPU driver keeps a group's on one stack. */
static const double safe_private_bytes = 1 << 20;

static void add(twin_inquiry *inquiry, twin_finding finding, twin_verdict verdict,
                const char *evidence)
{
    finding.verdict = verdict;
    finding.detail = twin_result_format(inquiry->result, "%s%s\n%s",
                                        verdict == TWIN_VERDICT_MISMATCH ? "no blame: " : "",
                                        evidence, finding.detail ? finding.detail : "");
    twin_result_add(inquiry->result, &finding);
}

/* The twin takes more than standard OpenCL C, so a refusal is the device's fault only where the
 * device itself shows that the source is not the cause. NULL if it does not. */
static const char *proof_of_broken_compiler(twin_inquiry *inquiry)
{
    const char *log = twin_text_string(&inquiry->device->build_log);
    if (strstr(log, "internal compiler error") || strstr(log, "Internal compiler error")) {
        return "its compiler reports an error of its own";
    }
    if (!twin_inquiry_can_question(inquiry)) {
        return NULL;
    }
    twin_outcome outcome;
    twin_inquiry_rerun(inquiry, "-cl-opt-disable", NULL, twin_inquiry_device_limits(inquiry),
                       &outcome);
    bool builds = outcome.step > TWIN_STEP_BUILD;
    twin_outcome_release(&outcome);
    inquiry->result->unoptimised = builds ? TWIN_RERUN_RIGHT : TWIN_RERUN_FAILS;
    return builds ? "it builds the same source with -cl-opt-disable" : NULL;
}

static void explain_build(twin_inquiry *inquiry, twin_finding finding)
{
    const char *proof = twin_inquiry_excuse(inquiry) ? NULL : proof_of_broken_compiler(inquiry);
    if (proof) {
        add(inquiry, finding, TWIN_VERDICT_DEVICE_BUG, proof);
    } else {
        twin_result_add(inquiry->result, &finding);
    }
}

static void convict(twin_inquiry *inquiry, twin_finding finding, const char *evidence,
                    twin_time_limits limits)
{
    add(inquiry, finding, TWIN_VERDICT_DEVICE_BUG,
        twin_result_format(inquiry->result, "%s\n%s", evidence,
                           twin_inquiry_question(inquiry, limits)));
}

static void explain_crash(twin_inquiry *inquiry, twin_finding finding)
{
    enum {
        RERUNS = 3
    };
    twin_time_limits limits = twin_inquiry_device_limits(inquiry);
    bool repeats = false;
    for (int run = 0; run < RERUNS && !repeats; run++) {
        twin_outcome outcome;
        twin_inquiry_rerun(inquiry, NULL, NULL, limits, &outcome);
        repeats = outcome.status == TWIN_ERR_CRASH || outcome.status == TWIN_ERR_DEVICE;
        twin_outcome_release(&outcome);
    }
    inquiry->result->repeated = repeats ? TWIN_RERUN_FAILS : TWIN_RERUN_RIGHT;
    if (repeats) {
        convict(inquiry, finding, "run again: it fails again", limits);
    } else {
        add(inquiry, finding, TWIN_VERDICT_MISMATCH, "it did not happen again in three more runs");
    }
}

static void give_up_waiting(twin_inquiry *inquiry, const char *why)
{
    twin_result_give_up(inquiry->result, TWIN_GAP_TIME_LIMIT,
                        "the device did not finish in time, and %s", why);
}

static void explain_hang(twin_inquiry *inquiry, twin_finding finding, double slowness)
{
    twin_result *result = inquiry->result;
    twin_time_limits first = twin_inquiry_device_limits(inquiry);
    twin_second_run second = twin_second_run_limits(
        &inquiry->request->options, twin_inquiry_cost(inquiry), slowness, inquiry->device->delay);
    if (second.is_hopeless) {
        give_up_waiting(inquiry, "it is too slow to wait for; check a smaller launch");
        return;
    }
    twin_outcome outcome;
    twin_inquiry_rerun(inquiry, NULL, NULL, second.limits, &outcome);
    if (outcome.step == TWIN_STEP_DONE) {
        twin_result_note(result,
                         "the device ran past %.3g s, and finished when it was given longer",
                         first.launch_seconds);
        twin_outcome_release(&inquiry->own_device);
        inquiry->own_device = outcome;
        inquiry->device = &inquiry->own_device;
        return;
    }
    if (outcome.delay > second.latest_start || outcome.step != TWIN_STEP_LAUNCH) {
        give_up_waiting(inquiry,
                        "its driver may only be compiling the kernel; raise --build-timeout");
    } else if (!second.is_decisive) {
        give_up_waiting(inquiry, "it may only be slow; raise --timeout");
    } else {
        result->repeated = TWIN_RERUN_HANGS;
        convict(inquiry, finding,
                twin_result_format(result,
                                   "run again: not finished in %.0f s, where the twin takes %.3g s",
                                   second.limits.launch_seconds, result->twin_seconds),
                first);
    }
    twin_outcome_release(&outcome);
}

static const char *excuse_for_failure(twin_inquiry *inquiry)
{
    const twin_outcome *device = inquiry->device;
    double private_bytes = (double)inquiry->view.facts->private_bytes *
                           (double)twin_range_group_items(&inquiry->launch.call.range);
    if (device->step == TWIN_STEP_LAUNCH && private_bytes > safe_private_bytes) {
        return twin_result_format(inquiry->result,
                                  "a group has %.0f bytes of private memory, which may be more "
                                  "than the device can hold",
                                  private_bytes);
    }
    if (twin_inquiry_is_in_lockstep(inquiry)) {
        return "the device may not run work-items in lock-step, which the kernel relies on";
    }
    if (!twin_inquiry_can_question(inquiry)) {
        return "the device cannot be run again";
    }
    return twin_inquiry_excuse(inquiry);
}

void twin_inquiry_explain_failure(twin_inquiry *inquiry)
{
    twin_finding finding;
    if (!twin_inquiry_describe_failure(inquiry, inquiry->device, "device", &finding)) {
        return;
    }
    twin_inquiry_examine(inquiry);
    bool hangs = finding.kind == TWIN_FINDING_HANG;
    double slowness = 0;
    if (inquiry->standing == TWIN_KERNEL_FAULTY && finding.kind != TWIN_FINDING_BUILD_FAILURE) {
        twin_result_note(inquiry->result, "%s", finding.message);
        return;
    }
    if (twin_inquiry_can_question(inquiry) &&
        !twin_inquiry_device_is_usable(inquiry, hangs ? &slowness : NULL)) {
        return;
    }
    const char *excuse = excuse_for_failure(inquiry);
    if (finding.kind == TWIN_FINDING_BUILD_FAILURE) {
        explain_build(inquiry, finding);
    } else if (twin_inquiry_escalate_warnings(inquiry)) {
        twin_result_note(inquiry->result, "%s", finding.message);
    } else if (hangs && excuse) {
        give_up_waiting(inquiry, excuse);
    } else if (hangs) {
        explain_hang(inquiry, finding, slowness);
    } else if (excuse) {
        add(inquiry, finding, TWIN_VERDICT_MISMATCH, excuse);
    } else {
        explain_crash(inquiry, finding);
    }
}
