/* Runs the twin and the device within time limits, and reports the runs that fail. */
#include "core/range.h"
#include "diffcheck/stages/inquiry.h"

#include <string.h>

/* A launch may take the floor, plus an allowance for its size. An interpreting device is some
 * thousand times as slow as the twin, and pays for each work-item besides. */
static const double floor_seconds = 10;
static const double twin_seconds_per_item = 2e-5;
static const double device_seconds_per_item = 1e-4;
static const double device_slowdown = 1000;
static const double ceiling_seconds = 1800;

static twin_time_limits limits_for(const twin_inquiry *inquiry, double per_item, double more)
{
    const twin_check_options *options = &inquiry->request->options;
    double items = (double)twin_range_items(&inquiry->launch.call.range);
    double scaled = floor_seconds + items * per_item + more;
    scaled = scaled < ceiling_seconds ? scaled : ceiling_seconds;
    return (twin_time_limits){twin_check_build_seconds(options),
                              options->timeout > 0 ? options->timeout : scaled};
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
    return limits_for(inquiry, device_seconds_per_item,
                      inquiry->result->twin_seconds * device_slowdown);
}

void twin_inquiry_run_twin(twin_inquiry *inquiry, const twin_profile *target, twin_emitter emitter,
                           twin_outcome *out)
{
    twin_emu_options options;
    memset(&options, 0, sizeof options);
    memcpy(&options.profile, target, sizeof *target);
    options.emitter = emitter;
    options.threads = inquiry->request->options.threads;
    twin_runner_run(inquiry->runner, &options, &inquiry->launch, twin_inquiry_twin_limits(inquiry),
                    out);
}

bool twin_inquiry_use_plain(twin_inquiry *inquiry)
{
    if (inquiry->plain.step == TWIN_STEP_NONE) {
        twin_inquiry_run_twin(inquiry, inquiry->request->target, TWIN_EMITTER_PLAIN,
                              &inquiry->plain);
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

static void add_failure(twin_inquiry *inquiry, twin_finding finding, const twin_outcome *outcome)
{
    const char *error = twin_text_string(&outcome->error);
    int first_line = (int)strcspn(error, "\n");
    finding.message =
        twin_result_format(inquiry->result, "%s: %.*s", finding.message, first_line, error);
    finding.place = inquiry->request->signature->place;
    if (!finding.detail && error[first_line] && error[first_line + 1]) {
        finding.detail = error + first_line + 1;
    }
    twin_result_add(inquiry->result, &finding);
}

void twin_inquiry_report_failure(twin_inquiry *inquiry, const twin_outcome *outcome,
                                 const char *side)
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
        return;
    }
    add_failure(inquiry, finding, outcome);
}

twin_status twin_stage_twin(twin_inquiry *inquiry)
{
    twin_inquiry_run_twin(inquiry, inquiry->request->target, TWIN_EMITTER_LANES, &inquiry->lanes);
    if (inquiry->lanes.step == TWIN_STEP_DONE) {
        inquiry->twin = &inquiry->lanes;
    } else if (!twin_inquiry_use_plain(inquiry)) {
        twin_inquiry_report_failure(inquiry, &inquiry->plain, "twin");
        inquiry->closed = true;
        return TWIN_OK;
    } else if (inquiry->device) {
        twin_result_note(inquiry->result, "the plain twin is the reference, as lanes failed: %s",
                         twin_text_string(&inquiry->lanes.error));
    }
    inquiry->result->twin_seconds = inquiry->twin->seconds;
    return TWIN_OK;
}

twin_status twin_stage_device(twin_inquiry *inquiry)
{
    if (!inquiry->device) {
        return TWIN_OK;
    }
    if (inquiry->device == &inquiry->own_device && inquiry->own_device.step == TWIN_STEP_NONE) {
        twin_runner_run(inquiry->runner, NULL, &inquiry->launch,
                        twin_inquiry_device_limits(inquiry), &inquiry->own_device);
    }
    inquiry->result->device_seconds = inquiry->device->seconds;
    if (inquiry->device->step != TWIN_STEP_DONE) {
        twin_inquiry_report_failure(inquiry, inquiry->device, "device");
    }
    return TWIN_OK;
}
