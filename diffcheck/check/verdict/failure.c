/* Decides what a device's failure to build or to finish comes to. */
#include "core/os.h"
#include "core/range.h"
#include "diffcheck/check/verdict/verdict.h"

#include <math.h>
#include <string.h>

/* A device has hung once it has had `grace_seconds`, and the instrumented twin's time times the
 * greater of two margins. The first covers a GPU that runs one work-item alone; the second is over
 * the pace that the device keeps on a small kernel, for one that interprets. */
static const double grace_seconds = 5;
static const double least_margin = 50;
static const double pace_margin = 10;
static const double most_seconds = 1800;

/* A second run may take this many times as long to start as the first did. */
static const double delay_margin = 2;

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
    if (builds) {
        return "it builds the same source with -cl-opt-disable";
    }
    return twin_inquiry_calibrate(inquiry, NULL) == TWIN_ERR_BUILD
               ? "it cannot build a trivial kernel either"
               : NULL;
}

static void explain_build(twin_inquiry *inquiry, twin_finding finding)
{
    const char *proof = inquiry->is_hazard ? NULL : proof_of_broken_compiler(inquiry);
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
        repeats = outcome.step != TWIN_STEP_DONE;
        twin_outcome_release(&outcome);
    }
    if (repeats) {
        convict(inquiry, finding, "run again: it fails again", limits);
    } else {
        add(inquiry, finding, TWIN_VERDICT_MISMATCH, "it did not happen again in three more runs");
    }
}

static void explain_hang(twin_inquiry *inquiry, twin_finding finding)
{
    twin_result *result = inquiry->result;
    twin_time_limits first = twin_inquiry_device_limits(inquiry);
    double slowness = 0;
    twin_inquiry_calibrate(inquiry, &slowness);
    double work = inquiry->view.report->seconds;
    double grace = grace_seconds * twin_machine_slowdown();
    double needed = grace + work * fmax(least_margin, pace_margin * slowness);

    /* A limit that the user has set is stretched for the sake of a verdict, but not without end. */
    double timeout = inquiry->request->options.timeout;
    double most = timeout > 0 ? 2 * (timeout + grace) : most_seconds;
    if (work * slowness > most) {
        twin_result_skip(result,
                         "the device is too slow: at its pace, the launch takes some %.0f s",
                         work * slowness);
        return;
    }
    /* What a driver spends on compiling within the launch is a build's time, not the kernel's. */
    double running = fmin(fmax(needed, first.launch_seconds + grace), most);
    twin_time_limits longer = first;
    longer.launch_seconds =
        running + fmin(delay_margin * inquiry->device->delay, first.build_seconds);
    twin_outcome outcome;
    twin_inquiry_rerun(inquiry, NULL, NULL, longer, &outcome);
    if (outcome.step == TWIN_STEP_DONE) {
        twin_result_note(result,
                         "the device ran past %.3g s, and finished when it was given longer",
                         first.launch_seconds);
        twin_outcome_release(&inquiry->own_device);
        inquiry->own_device = outcome;
        inquiry->device = &inquiry->own_device;
        return;
    }
    double delay = outcome.delay;
    twin_outcome_release(&outcome);
    const char *evidence =
        twin_result_format(result, "run again: not finished in %.0f s, where the twin takes %.3g s",
                           longer.launch_seconds, result->twin_seconds);
    if (delay > longer.launch_seconds - running + grace / 2) {
        add(inquiry, finding, TWIN_VERDICT_MISMATCH,
            twin_result_format(result,
                               "the driver is slow to start the kernel, and may only be "
                               "compiling it: see --build-timeout\n%s",
                               evidence));
    } else if (needed <= running) {
        convict(inquiry, finding, evidence, first);
    } else {
        add(inquiry, finding, TWIN_VERDICT_MISMATCH,
            twin_result_format(result, "the device may only be slow\n%s", evidence));
    }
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
    if (device->status == TWIN_ERR_TIMEOUT && device->step != TWIN_STEP_LAUNCH) {
        return "the device may only be slow: see --build-timeout";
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
    const char *excuse = excuse_for_failure(inquiry);
    if (finding.kind == TWIN_FINDING_BUILD_FAILURE) {
        explain_build(inquiry, finding);
    } else if (inquiry->standing == TWIN_KERNEL_FAULTY) {
        twin_result_note(inquiry->result, "%s", finding.message);
    } else if (excuse) {
        add(inquiry, finding, TWIN_VERDICT_MISMATCH, excuse);
    } else if (finding.kind == TWIN_FINDING_HANG) {
        explain_hang(inquiry, finding);
    } else {
        explain_crash(inquiry, finding);
    }
}
