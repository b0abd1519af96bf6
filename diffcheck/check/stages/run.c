/* Runs the twin and the device within time limits, and reports the runs that fail. */
#include "core/range.h"
#include "diffcheck/check/verdict/verdict.h"

#include <math.h>
#include <string.h>

/* A launch may take the floor, plus an allowance for its size. An interpreting device is some
 * thousand times as slow as the twin, and pays for each work-item besides. */
static const double floor_seconds = 10;
static const double twin_seconds_per_item = 2e-5;
static const double device_seconds_per_item = 1e-4;
static const double device_slowdown = 1000;
static const double ceiling_seconds = 1800;

/* How long a kernel gets that is known to be wrong, or before the instrumented twin has a look. */
static const double patience_seconds = 2;
static const double patience_seconds_per_item = 2e-6;

static twin_time_limits impatient(const twin_inquiry *inquiry, twin_time_limits limits)
{
    double items = (double)twin_range_items(&inquiry->launch.call.range);
    limits.launch_seconds =
        fmin(limits.launch_seconds, patience_seconds + items * patience_seconds_per_item +
                                        10 * inquiry->result->twin_seconds);
    return limits;
}

static twin_time_limits limits_for(const twin_inquiry *inquiry, double per_item, double more)
{
    const twin_check_options *options = &inquiry->request->options;
    double items = (double)twin_range_items(&inquiry->launch.call.range);
    double scaled = floor_seconds + items * per_item + more;
    scaled = scaled < ceiling_seconds ? scaled : ceiling_seconds;
    twin_time_limits limits = {twin_check_build_seconds(options),
                               options->timeout > 0 ? options->timeout : scaled};
    return inquiry->standing == TWIN_KERNEL_FAULTY ? impatient(inquiry, limits) : limits;
}

double twin_check_build_seconds(const twin_check_options *options)
{
    return options->build_timeout > 0 ? options->build_timeout : TWIN_DEFAULT_BUILD_SECONDS;
}

twin_time_limits twin_inquiry_twin_limits(const twin_inquiry *inquiry)
{
    /* Plain may be far slower than lanes, and once lanes has ended the kernel is known to end. */
    bool timed = inquiry->lanes.step == TWIN_STEP_DONE;
    return limits_for(inquiry, twin_seconds_per_item,
                      timed ? inquiry->lanes.seconds * device_slowdown : floor_seconds);
}

twin_time_limits twin_inquiry_device_limits(const twin_inquiry *inquiry)
{
    /* Few devices are slower than the instrumented twin, and those are given a second run. */
    if (twin_view_is_complete(&inquiry->view)) {
        return limits_for(inquiry, 0, inquiry->view.report->seconds * 10);
    }
    return limits_for(inquiry, device_seconds_per_item,
                      inquiry->result->twin_seconds * device_slowdown);
}

static void run_twin(twin_inquiry *inquiry, const twin_profile *target,
                     const twin_emu_options *variant, twin_time_limits limits, twin_outcome *out)
{
    twin_emu_options options;
    memset(&options, 0, sizeof options);
    memcpy(&options.profile, target, sizeof *target);
    options.emitter = variant->emitter;
    options.unfused = variant->unfused;
    options.threads = inquiry->request->options.threads;
    twin_runner_run(inquiry->runner, &options, &inquiry->launch, limits, out);
}

void twin_inquiry_run_twin(twin_inquiry *inquiry, const twin_profile *target,
                           const twin_emu_options *variant, twin_outcome *out)
{
    run_twin(inquiry, target, variant, twin_inquiry_twin_limits(inquiry), out);
}

bool twin_inquiry_is_in_lockstep(const twin_inquiry *inquiry)
{
    return inquiry->view.options.lockstep && inquiry->standing != TWIN_KERNEL_FAULTY;
}

bool twin_inquiry_use_plain(twin_inquiry *inquiry)
{
    if (inquiry->plain.step == TWIN_STEP_NONE) {
        twin_inquiry_run_twin(inquiry, &inquiry->view.target,
                              &(twin_emu_options){.emitter = TWIN_EMITTER_PLAIN}, &inquiry->plain);
    }
    if (inquiry->plain.step == TWIN_STEP_DONE) {
        inquiry->twin = &inquiry->plain;
    }
    return inquiry->twin == &inquiry->plain;
}

static const char *doing(twin_run_step step)
{
    static const char *const phrases[] = {
        [TWIN_STEP_OPEN] = "starting",
        [TWIN_STEP_BUILD] = "building the kernel",
        [TWIN_STEP_FIT] = "taking the launch",
        [TWIN_STEP_COPY] = "copying the buffers",
        [TWIN_STEP_LAUNCH] = "running the kernel",
    };
    return step > TWIN_STEP_NONE && step < TWIN_STEP_DONE ? phrases[step] : "working";
}

static twin_finding with_error(twin_inquiry *inquiry, twin_finding finding,
                               const twin_outcome *outcome)
{
    const char *error = twin_text_string(&outcome->error);
    int first_line = (int)strcspn(error, "\n");
    finding.message =
        twin_result_format(inquiry->result, "%s: %.*s", finding.message, first_line, error);
    finding.place = inquiry->request->signature->place;
    if (!finding.detail && error[first_line] && error[first_line + 1]) {
        finding.detail = error + first_line + 1;
    }
    return finding;
}

bool twin_inquiry_describe_failure(twin_inquiry *inquiry, const twin_outcome *outcome,
                                   const char *side, twin_finding *out)
{
    twin_result *result = inquiry->result;
    twin_status status = outcome->status;
    bool is_device = outcome == inquiry->device;
    /* What goes wrong before the twin runs says nothing about the kernel. */
    bool telling = is_device ? outcome->step > TWIN_STEP_OPEN : outcome->step > TWIN_STEP_FIT;
    twin_finding finding = {.verdict = TWIN_VERDICT_MISMATCH};
    if (is_device && status == TWIN_ERR_BUILD) {
        finding.kind = TWIN_FINDING_BUILD_FAILURE;
        finding.verdict = TWIN_VERDICT_NON_PORTABLE;
        finding.message = "the device cannot build source that the twin accepts";
        finding.detail = outcome->build_log.length ? outcome->build_log.data : NULL;
    } else if (telling && status == TWIN_ERR_TIMEOUT) {
        finding.kind = TWIN_FINDING_HANG;
        finding.message =
            twin_result_format(result, "the %s hung, or needs a longer time limit", side);
    } else if (telling && (status == TWIN_ERR_CRASH || status == TWIN_ERR_DEVICE)) {
        finding.kind = TWIN_FINDING_CRASH;
        finding.message = twin_result_format(result, "the %s %s", side,
                                             status == TWIN_ERR_CRASH ? "crashed" : "failed");
    } else {
        twin_result_skip(result, "the %s gave up while %s: %s", side, doing(outcome->step),
                         twin_text_string(&outcome->error));
        return false;
    }
    *out = with_error(inquiry, finding, outcome);
    return true;
}

void twin_inquiry_report_failure(twin_inquiry *inquiry, const twin_outcome *outcome,
                                 const char *side)
{
    twin_finding finding;
    if (twin_inquiry_describe_failure(inquiry, outcome, side, &finding)) {
        twin_result_add(inquiry->result, &finding);
    }
}

/* Makes what the instrumented twin left the reference. False if it did not get to the end. */
static bool use_inspection(twin_inquiry *inquiry)
{
    inquiry->twin =
        twin_view_is_complete(&inquiry->view) ? twin_view_outcome(&inquiry->view) : NULL;
    return inquiry->twin != NULL;
}

static bool needs_no_compiled_twin(const twin_inquiry *inquiry)
{
    return inquiry->standing == TWIN_KERNEL_FAULTY || twin_inquiry_is_in_lockstep(inquiry);
}

/* A kernel that lanes is slow to finish may never end, so it is looked at before the long wait. */
static void run_lanes(twin_inquiry *inquiry)
{
    const twin_emu_options lanes = {.emitter = TWIN_EMITTER_LANES};
    twin_time_limits full = twin_inquiry_twin_limits(inquiry);
    twin_time_limits first = impatient(inquiry, full);
    run_twin(inquiry, &inquiry->view.target, &lanes, first, &inquiry->lanes);
    if (inquiry->lanes.step != TWIN_STEP_LAUNCH || inquiry->lanes.status != TWIN_ERR_TIMEOUT) {
        return;
    }
    twin_inquiry_glance(inquiry);
    if (!needs_no_compiled_twin(inquiry) && first.launch_seconds < full.launch_seconds) {
        twin_outcome_release(&inquiry->lanes);
        run_twin(inquiry, &inquiry->view.target, &lanes, full, &inquiry->lanes);
    }
}

static void explain_lanes(twin_inquiry *inquiry)
{
    bool ran = inquiry->lanes.step == TWIN_STEP_LAUNCH;
    if (ran) {
        twin_inquiry_examine(inquiry);
    }
    if (needs_no_compiled_twin(inquiry)) {
        use_inspection(inquiry);
        return;
    }
    /* Plain is the slower, so it is tried after a time-out only if the launch is known to end. */
    bool tries_plain =
        !ran || inquiry->lanes.status != TWIN_ERR_TIMEOUT || twin_view_is_complete(&inquiry->view);
    if (!tries_plain || !twin_inquiry_use_plain(inquiry)) {
        twin_inquiry_report_failure(inquiry, tries_plain ? &inquiry->plain : &inquiry->lanes,
                                    "twin");
    } else if (inquiry->device) {
        twin_result_note(inquiry->result, "the plain twin is the reference, as lanes failed: %s",
                         twin_text_string(&inquiry->lanes.error));
    }
}

twin_status twin_stage_twin(twin_inquiry *inquiry)
{
    /* In the caller's own process, nothing may run a kernel that has not been checked. */
    if (!twin_runner_is_isolated(inquiry->runner)) {
        twin_stage_kernel(inquiry);
    }
    if (needs_no_compiled_twin(inquiry) && !inquiry->request->hand_written) {
        use_inspection(inquiry);
    } else {
        run_lanes(inquiry);
        if (inquiry->lanes.step == TWIN_STEP_DONE) {
            inquiry->twin = &inquiry->lanes;
        } else {
            explain_lanes(inquiry);
        }
    }
    inquiry->closed = !inquiry->twin;
    if (inquiry->twin) {
        inquiry->result->twin_seconds = inquiry->twin->seconds;
    } else if (!twin_result_is_failure(inquiry->result) && !inquiry->result->reason) {
        twin_result_skip(inquiry->result, "the instrumented twin did not finish in lock-step");
    }
    return TWIN_OK;
}

twin_status twin_stage_device(twin_inquiry *inquiry)
{
    if (!inquiry->device) {
        return TWIN_OK;
    }
    if (inquiry->device == &inquiry->own_device && inquiry->own_device.step == TWIN_STEP_NONE) {
        if (inquiry->standing == TWIN_KERNEL_FAULTY && inquiry->is_hazard &&
            !twin_runner_is_isolated(inquiry->runner)) {
            twin_result_note(inquiry->result,
                             "the device was not run, as the kernel could crash this process");
            return TWIN_OK;
        }
        twin_runner_run(inquiry->runner, NULL, &inquiry->launch,
                        twin_inquiry_device_limits(inquiry), &inquiry->own_device);
    }
    if (inquiry->device->step != TWIN_STEP_DONE) {
        twin_inquiry_explain_failure(inquiry);
    }
    inquiry->result->device_seconds = inquiry->device->seconds;
    return TWIN_OK;
}
