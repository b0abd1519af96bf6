/* Decides what a device's failure to build or to finish comes to. */
#include "core/range.h"
#include "diffcheck/check/stages/stages.h"

#include <string.h>

/* OpenCL states no limit for private memory, but a CPU driver keeps a group's on one stack. */
static const double safe_private_bytes = 1 << 20;

static void add(twin_check_state *check, twin_finding finding, twin_verdict verdict,
                const char *evidence)
{
    finding.verdict = verdict;
    finding.detail = twin_result_format(check->result, "%s%s\n%s",
                                        verdict == TWIN_VERDICT_MISMATCH ? "no blame: " : "",
                                        evidence, finding.detail ? finding.detail : "");
    twin_result_add(check->result, &finding);
}

/* The twin takes more than standard OpenCL C, so a refusal is the device's fault only where the
 * device itself shows that the source is not the cause. NULL if it does not. */
static const char *proof_of_broken_compiler(twin_check_state *check)
{
    const char *log = twin_text_string(&check->device->build_log);
    if (strstr(log, "internal compiler error") || strstr(log, "Internal compiler error")) {
        return "its compiler reports an error of its own";
    }
    if (!twin_check_can_rerun(check)) {
        return NULL;
    }
    twin_outcome outcome;
    twin_check_rerun(check, "-cl-opt-disable", NULL, twin_check_device_limits(check), &outcome);
    bool builds = outcome.step > TWIN_STEP_BUILD;
    twin_outcome_release(&outcome);
    check->result->unoptimised = builds ? TWIN_RERUN_RIGHT : TWIN_RERUN_FAILS;
    return builds ? "it builds the same source with -cl-opt-disable" : NULL;
}

static void explain_build(twin_check_state *check, twin_finding finding)
{
    const char *proof = twin_check_why_no_blame(check) || check->exam.facts->inline_only
                            ? NULL
                            : proof_of_broken_compiler(check);
    if (proof) {
        add(check, finding, TWIN_VERDICT_DEVICE_BUG, proof);
    } else {
        twin_result_add(check->result, &finding);
    }
}

static void convict(twin_check_state *check, twin_finding finding, const char *evidence,
                    twin_time_limits limits)
{
    add(check, finding, TWIN_VERDICT_DEVICE_BUG,
        twin_result_format(check->result, "%s\n%s", evidence,
                           twin_check_describe_reruns(check, limits)));
}

static void explain_crash(twin_check_state *check, twin_finding finding)
{
    enum {
        RERUNS = 3
    };
    twin_time_limits limits = twin_check_device_limits(check);
    bool repeats = false;
    for (int run = 0; run < RERUNS && !repeats; run++) {
        twin_outcome outcome;
        twin_check_rerun(check, NULL, NULL, limits, &outcome);
        repeats = outcome.status == TWIN_ERR_CRASH || outcome.status == TWIN_ERR_DEVICE;
        twin_outcome_release(&outcome);
    }
    check->result->repeated = repeats ? TWIN_RERUN_FAILS : TWIN_RERUN_RIGHT;
    if (repeats) {
        convict(check, finding, "run again: it fails again", limits);
    } else {
        add(check, finding, TWIN_VERDICT_MISMATCH, "it did not happen again in three more runs");
    }
}

static void give_up_waiting(twin_check_state *check, const char *why)
{
    twin_result_give_up(check->result, TWIN_GAP_TIME_LIMIT,
                        "the device did not finish in time, and %s", why);
}

static void explain_hang(twin_check_state *check, twin_finding finding, double slowness)
{
    twin_result *result = check->result;
    twin_time_limits first = twin_check_device_limits(check);
    twin_second_run second = twin_second_run_limits(
        &check->request->options, twin_check_cost(check), slowness, check->device->delay);
    if (second.is_hopeless) {
        give_up_waiting(check, "it is too slow to wait for; check a smaller launch");
        return;
    }
    twin_outcome outcome;
    twin_check_rerun(check, NULL, NULL, second.limits, &outcome);
    if (outcome.step == TWIN_STEP_DONE) {
        twin_result_note(result,
                         "the device ran past %.3g s, and finished when it was given longer",
                         first.launch_seconds);
        twin_outcome_release(&check->own_device);
        check->own_device = outcome;
        check->device = &check->own_device;
        return;
    }
    if (outcome.delay > second.latest_start || outcome.step != TWIN_STEP_LAUNCH) {
        give_up_waiting(check,
                        "its driver may only be compiling the kernel; raise --build-timeout");
    } else if (!second.is_decisive) {
        give_up_waiting(check, "it may only be slow; raise --timeout");
    } else {
        result->repeated = TWIN_RERUN_HANGS;
        convict(check, finding,
                twin_result_format(result,
                                   "run again: not finished in %.0f s, where the twin takes %.3g s",
                                   second.limits.launch_seconds, result->twin_seconds),
                first);
    }
    twin_outcome_release(&outcome);
}

static const char *excuse_for_failure(twin_check_state *check)
{
    const twin_outcome *device = check->device;
    double private_bytes = (double)check->exam.facts->private_bytes *
                           (double)twin_range_group_items(&check->launch.call.range);
    if (device->step == TWIN_STEP_LAUNCH && private_bytes > safe_private_bytes) {
        return twin_result_format(check->result,
                                  "a group has %.0f bytes of private memory, which may be more "
                                  "than the device can hold",
                                  private_bytes);
    }
    if (check->exam.facts->inline_only && device->status != TWIN_ERR_TIMEOUT) {
        return "the kernel calls a plain `inline` function, which a driver need not be able to "
               "link";
    }
    if (twin_check_is_in_lockstep(check)) {
        return "the device may not run work-items in lock-step, which the kernel relies on";
    }
    if (!twin_check_can_rerun(check)) {
        return "the device cannot be run again";
    }
    return twin_check_why_no_blame(check);
}

void twin_check_explain_failure(twin_check_state *check)
{
    twin_finding finding;
    if (!twin_check_describe_failure(check, check->device, "device", &finding)) {
        return;
    }
    twin_check_examine(check);
    bool hangs = finding.kind == TWIN_FINDING_HANG;
    double slowness = 0;
    if (check->kernel_state == TWIN_KERNEL_FAULTY && finding.kind != TWIN_FINDING_BUILD_FAILURE) {
        twin_result_note(check->result, "%s", finding.message);
        return;
    }
    if (twin_check_can_rerun(check) &&
        !twin_check_device_is_usable(check, hangs ? &slowness : NULL)) {
        return;
    }
    const char *excuse = excuse_for_failure(check);
    if (finding.kind == TWIN_FINDING_BUILD_FAILURE) {
        explain_build(check, finding);
    } else if (twin_check_escalate_warnings(check)) {
        twin_result_note(check->result, "%s", finding.message);
    } else if (hangs && excuse) {
        give_up_waiting(check, excuse);
    } else if (hangs) {
        explain_hang(check, finding, slowness);
    } else if (excuse) {
        add(check, finding, TWIN_VERDICT_MISMATCH, excuse);
    } else {
        explain_crash(check, finding);
    }
}
