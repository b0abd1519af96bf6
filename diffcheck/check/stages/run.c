/* Runs the twin and the device within time limits, and reports the runs that fail. */
#include "core/range.h"
#include "diffcheck/check/stages/stages.h"

#include <string.h>

void twin_check_give_up(twin_check_state *check, twin_status status, const char *what)
{
    twin_result_give_up(check->result, twin_gap_of(status), "%s: %s", what, twin_last_error());
}

twin_launch_cost twin_check_cost(const twin_check_state *check)
{
    const twin_examination *exam = &check->exam;
    return (twin_launch_cost){
        .items = twin_range_items(&check->launch.call.range),
        .twin_seconds = check->lanes.step == TWIN_STEP_DONE ? check->lanes.seconds : 0,
        .examination_seconds =
            twin_examination_is_complete(exam) ? twin_report_interpreter_seconds(exam->report) : 0,
        .is_faulty = check->kernel_state == TWIN_KERNEL_FAULTY};
}

twin_time_limits twin_check_device_limits(const twin_check_state *check)
{
    return twin_device_limits(&check->request->options, twin_check_cost(check));
}

/* Where the order of work-groups can show in the outputs, one thread keeps the verdict from
 * depending on it. Beside an examination that costs little. */
static bool needs_one_thread(const twin_check_state *check)
{
    const twin_examination *exam = &check->exam;
    return exam->report && (exam->facts->uses_atomics || exam->report->fault_count) &&
           !check->may_not_end && !exam->report->suspects_only;
}

void twin_check_run_twin(twin_check_state *check, const twin_profile *target,
                         const twin_emu_options *variant, twin_outcome *out)
{
    twin_check_run_twin_on(check, &check->launch, target, variant, out);
}

void twin_check_run_twin_on(twin_check_state *check, const twin_launch *launch,
                            const twin_profile *target, const twin_emu_options *variant,
                            twin_outcome *out)
{
    twin_emu_options options;
    memset(&options, 0, sizeof options);
    memcpy(&options.profile, target, sizeof *target);
    options.emitter = variant->emitter;
    options.unfused = variant->unfused;
    options.perturbed = variant->perturbed;
    options.marks_records = true;
    options.threads = needs_one_thread(check) ? 1 : check->request->options.threads;
    twin_runner_run(check->runner, &options, launch,
                    twin_twin_limits(&check->request->options, twin_check_cost(check)), out);
}

bool twin_check_is_in_lockstep(const twin_check_state *check)
{
    return check->exam.options.lockstep && check->kernel_state != TWIN_KERNEL_FAULTY;
}

bool twin_check_use_plain(twin_check_state *check)
{
    if (check->plain.step == TWIN_STEP_NONE) {
        twin_check_run_twin(check, &check->exam.target,
                            &(twin_emu_options){.emitter = TWIN_EMITTER_PLAIN}, &check->plain);
    }
    if (check->plain.step == TWIN_STEP_DONE) {
        check->twin = &check->plain;
    }
    return check->twin == &check->plain;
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

static twin_finding with_error(twin_check_state *check, twin_finding finding,
                               const twin_outcome *outcome)
{
    const char *error = twin_text_string(&outcome->error);
    int first_line = (int)strcspn(error, "\n");
    finding.message =
        twin_result_format(check->result, "%s: %.*s", finding.message, first_line, error);
    finding.place = check->request->signature->place;
    if (!finding.detail && error[first_line] && error[first_line + 1]) {
        finding.detail = error + first_line + 1;
    }
    return finding;
}

/* A device that cannot be opened, or cannot take the launch, leaves nothing to compare. */
static void record_gap(twin_check_state *check, const twin_outcome *outcome, const char *side)
{
    twin_gap gap = twin_gap_of(outcome->status);
    const char *advice = gap != TWIN_GAP_TIME_LIMIT          ? ""
                         : outcome->step == TWIN_STEP_LAUNCH ? "; raise --timeout"
                                                             : "; raise --build-timeout";
    const char *reason =
        twin_result_format(check->result, "the %s gave up while %s: %s%s", side,
                           doing(outcome->step), twin_text_string(&outcome->error), advice);
    if (outcome == check->device &&
        (outcome->step == TWIN_STEP_OPEN || gap == TWIN_GAP_UNSUPPORTED)) {
        check->result->is_device_unusable = outcome->step == TWIN_STEP_OPEN;
        twin_result_skip(check->result, "%s", reason);
    } else {
        twin_result_give_up(check->result, gap, "%s", reason);
    }
}

bool twin_check_describe_failure(twin_check_state *check, const twin_outcome *outcome,
                                 const char *side, twin_finding *out)
{
    twin_result *result = check->result;
    twin_status status = outcome->status;
    bool is_device = outcome == check->device;
    /* A twin's crash is a fault of ours only while it runs a kernel that is known to be clean. */
    bool telling = is_device
                       ? outcome->step > TWIN_STEP_OPEN
                       : outcome->step > TWIN_STEP_FIT && check->kernel_state == TWIN_KERNEL_CLEAN;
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
        record_gap(check, outcome, side);
        return false;
    }
    *out = with_error(check, finding, outcome);
    return true;
}

void twin_check_report_failure(twin_check_state *check, const twin_outcome *outcome,
                               const char *side)
{
    twin_finding finding;
    if (twin_check_describe_failure(check, outcome, side, &finding)) {
        twin_result_add(check->result, &finding);
    }
}

bool twin_check_use_inspection(twin_check_state *check)
{
    twin_outcome *outcome =
        twin_examination_is_complete(&check->exam) ? twin_examination_outcome(&check->exam) : NULL;
    check->twin = outcome ? outcome : check->twin;
    return outcome != NULL;
}

/* The instrumented twin is as good a reference as the compiled one, and has already run. */
static bool inspection_suffices(twin_check_state *check)
{
    const twin_outcome *observed = check->request->observed;
    if (check->request->hand_written || !twin_examination_is_complete(&check->exam)) {
        return false;
    }
    if (check->kernel_state == TWIN_KERNEL_FAULTY || twin_check_is_in_lockstep(check) ||
        (check->exam.report->is_compiled && check->device && !check->exam.facts->uses_printf)) {
        return twin_check_use_inspection(check);
    }
    return observed && observed->step == TWIN_STEP_DONE && !check->exam.facts->uses_printf &&
           twin_check_use_inspection(check) && !twin_check_differ(check, check->twin, observed);
}

/* A faulty kernel is compiled only to say whether the outputs agree, and only where that is safe.
 */
static bool is_worth_compiling(const twin_check_state *check)
{
    if (check->request->hand_written) {
        return true;
    }
    if (check->kernel_state == TWIN_KERNEL_FAULTY) {
        return check->device && !check->may_not_end && twin_runner_is_isolated(check->runner);
    }
    return !twin_check_is_in_lockstep(check);
}

static void explain_lanes(twin_check_state *check)
{
    twin_check_examine(check);
    if (!check->request->hand_written && twin_check_use_inspection(check)) {
        if (check->device && check->kernel_state == TWIN_KERNEL_CLEAN) {
            twin_result_note(
                check->result,
                "the instrumented twin is the reference, as the compiled one failed: %s",
                twin_text_string(&check->lanes.error));
        }
    } else if (check->kernel_state != TWIN_KERNEL_FAULTY) {
        twin_check_report_failure(check, &check->lanes, "twin");
    }
}

twin_status twin_stage_twin(twin_check_state *check)
{
    if (!inspection_suffices(check) && is_worth_compiling(check)) {
        twin_check_run_twin(check, &check->exam.target,
                            &(twin_emu_options){.emitter = TWIN_EMITTER_LANES}, &check->lanes);
        if (check->lanes.step == TWIN_STEP_DONE) {
            check->twin = &check->lanes;
        } else {
            explain_lanes(check);
        }
    }
    check->is_finished = !check->twin;
    if (check->twin) {
        check->result->twin_seconds = check->twin->seconds;
    } else if (check->kernel_state != TWIN_KERNEL_FAULTY) {
        twin_result_give_up(check->result, TWIN_GAP_RESOURCES, "the twin gave no result");
    }
    return TWIN_OK;
}

twin_status twin_stage_device(twin_check_state *check)
{
    if (!check->device) {
        return TWIN_OK;
    }
    if (check->device == &check->own_device && check->own_device.step == TWIN_STEP_NONE) {
        if (check->kernel_state == TWIN_KERNEL_FAULTY && check->is_hazard &&
            !twin_runner_is_isolated(check->runner)) {
            twin_result_note(check->result,
                             "the device was not run, as the kernel could crash this process");
            return TWIN_OK;
        }
        twin_runner_run(check->runner, NULL, &check->launch, twin_check_device_limits(check),
                        &check->own_device);
    }
    if (check->device->step != TWIN_STEP_DONE) {
        twin_check_explain_failure(check);
    }
    check->result->device_seconds = check->device->seconds;
    return TWIN_OK;
}
