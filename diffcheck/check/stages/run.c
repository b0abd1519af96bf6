/* Runs the twin and the device within time limits, and reports the runs that fail. */
#include "core/range.h"
#include "diffcheck/check/verdict/verdict.h"

#include <string.h>

void twin_inquiry_give_up(twin_inquiry *inquiry, twin_status status, const char *what)
{
    twin_result_give_up(inquiry->result, twin_gap_of(status), "%s: %s", what, twin_last_error());
}

twin_launch_cost twin_inquiry_cost(const twin_inquiry *inquiry)
{
    const twin_view *view = &inquiry->view;
    return (twin_launch_cost){
        .items = twin_range_items(&inquiry->launch.call.range),
        .twin_seconds = inquiry->lanes.step == TWIN_STEP_DONE ? inquiry->lanes.seconds : 0,
        .examination_seconds = twin_view_is_complete(view) ? view->report->seconds : 0,
        .is_faulty = inquiry->standing == TWIN_KERNEL_FAULTY};
}

twin_time_limits twin_inquiry_device_limits(const twin_inquiry *inquiry)
{
    return twin_device_limits(&inquiry->request->options, twin_inquiry_cost(inquiry));
}

/* Where the order of work-groups can show in the outputs, one thread keeps the verdict from
 * depending on it. Beside an examination that costs little. */
static bool needs_one_thread(const twin_inquiry *inquiry)
{
    const twin_view *view = &inquiry->view;
    return view->report && (view->facts->uses_atomics || view->report->fault_count) &&
           !inquiry->may_not_end;
}

void twin_inquiry_run_twin(twin_inquiry *inquiry, const twin_profile *target,
                           const twin_emu_options *variant, twin_outcome *out)
{
    twin_emu_options options;
    memset(&options, 0, sizeof options);
    memcpy(&options.profile, target, sizeof *target);
    options.emitter = variant->emitter;
    options.unfused = variant->unfused;
    options.marks_records = true;
    options.threads = needs_one_thread(inquiry) ? 1 : inquiry->request->options.threads;
    twin_runner_run(inquiry->runner, &options, &inquiry->launch,
                    twin_twin_limits(&inquiry->request->options, twin_inquiry_cost(inquiry)), out);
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

/* A device that cannot be opened, or cannot take the launch, leaves nothing to compare. */
static void record_gap(twin_inquiry *inquiry, const twin_outcome *outcome, const char *side)
{
    twin_gap gap = twin_gap_of(outcome->status);
    const char *advice = gap != TWIN_GAP_TIME_LIMIT          ? ""
                         : outcome->step == TWIN_STEP_LAUNCH ? "; raise --timeout"
                                                             : "; raise --build-timeout";
    const char *reason =
        twin_result_format(inquiry->result, "the %s gave up while %s: %s%s", side,
                           doing(outcome->step), twin_text_string(&outcome->error), advice);
    if (outcome == inquiry->device &&
        (outcome->step == TWIN_STEP_OPEN || gap == TWIN_GAP_UNSUPPORTED)) {
        inquiry->result->is_device_unusable = outcome->step == TWIN_STEP_OPEN;
        twin_result_skip(inquiry->result, "%s", reason);
    } else {
        twin_result_give_up(inquiry->result, gap, "%s", reason);
    }
}

bool twin_inquiry_describe_failure(twin_inquiry *inquiry, const twin_outcome *outcome,
                                   const char *side, twin_finding *out)
{
    twin_result *result = inquiry->result;
    twin_status status = outcome->status;
    bool is_device = outcome == inquiry->device;
    /* A twin's crash is a fault of ours only while it runs a kernel that is known to be clean. */
    bool telling = is_device
                       ? outcome->step > TWIN_STEP_OPEN
                       : outcome->step > TWIN_STEP_FIT && inquiry->standing == TWIN_KERNEL_CLEAN;
    twin_finding finding = {.verdict = TWIN_VERDICT_MISMATCH};
    if (is_device && status == TWIN_ERR_BUILD) {
        finding.kind = TWIN_FINDING_BUILD_FAILURE;
        finding.verdict = TWIN_VERDICT_NON_PORTABLE;
        finding.message = "the device cannot build source that the twin accepts";
        finding.detail = outcome->build_log.length ? outcome->build_log.data : NULL;
    } else if (is_device && outcome->step == TWIN_STEP_LAUNCH && status == TWIN_ERR_TIMEOUT) {
        finding.kind = TWIN_FINDING_HANG;
        finding.message = "the device hung";
    } else if (telling && (status == TWIN_ERR_CRASH || status == TWIN_ERR_DEVICE)) {
        finding.kind = TWIN_FINDING_CRASH;
        finding.message = twin_result_format(result, "the %s %s", side,
                                             status == TWIN_ERR_CRASH ? "crashed" : "failed");
    } else {
        record_gap(inquiry, outcome, side);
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

bool twin_inquiry_use_inspection(twin_inquiry *inquiry)
{
    twin_outcome *outcome =
        twin_view_is_complete(&inquiry->view) ? twin_view_outcome(&inquiry->view) : NULL;
    inquiry->twin = outcome ? outcome : inquiry->twin;
    return outcome != NULL;
}

/* The instrumented twin is as good a reference as the compiled one, and has already run. */
static bool inspection_suffices(twin_inquiry *inquiry)
{
    const twin_outcome *observed = inquiry->request->observed;
    if (inquiry->request->hand_written || !twin_view_is_complete(&inquiry->view)) {
        return false;
    }
    if (inquiry->standing == TWIN_KERNEL_FAULTY || twin_inquiry_is_in_lockstep(inquiry)) {
        return twin_inquiry_use_inspection(inquiry);
    }
    return observed && observed->step == TWIN_STEP_DONE && !inquiry->view.facts->uses_printf &&
           twin_inquiry_use_inspection(inquiry) &&
           !twin_inquiry_differ(inquiry, inquiry->twin, observed);
}

/* A faulty kernel is compiled only to say whether the outputs agree, and only where that is safe.
 */
static bool is_worth_compiling(const twin_inquiry *inquiry)
{
    if (inquiry->request->hand_written) {
        return true;
    }
    if (inquiry->standing == TWIN_KERNEL_FAULTY) {
        return inquiry->device && !inquiry->may_not_end && twin_runner_is_isolated(inquiry->runner);
    }
    return !twin_inquiry_is_in_lockstep(inquiry);
}

static void explain_lanes(twin_inquiry *inquiry)
{
    twin_inquiry_examine(inquiry);
    if (!inquiry->request->hand_written && twin_inquiry_use_inspection(inquiry)) {
        if (inquiry->device && inquiry->standing == TWIN_KERNEL_CLEAN) {
            twin_result_note(
                inquiry->result,
                "the instrumented twin is the reference, as the compiled one failed: %s",
                twin_text_string(&inquiry->lanes.error));
        }
    } else if (inquiry->standing != TWIN_KERNEL_FAULTY) {
        twin_inquiry_report_failure(inquiry, &inquiry->lanes, "twin");
    }
}

twin_status twin_stage_twin(twin_inquiry *inquiry)
{
    if (!inspection_suffices(inquiry) && is_worth_compiling(inquiry)) {
        twin_inquiry_run_twin(inquiry, &inquiry->view.target,
                              &(twin_emu_options){.emitter = TWIN_EMITTER_LANES}, &inquiry->lanes);
        if (inquiry->lanes.step == TWIN_STEP_DONE) {
            inquiry->twin = &inquiry->lanes;
        } else {
            explain_lanes(inquiry);
        }
    }
    inquiry->closed = !inquiry->twin;
    if (inquiry->twin) {
        inquiry->result->twin_seconds = inquiry->twin->seconds;
    } else if (inquiry->standing != TWIN_KERNEL_FAULTY) {
        twin_result_give_up(inquiry->result, TWIN_GAP_RESOURCES, "the twin gave no result");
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
