/* Tells the races that vanish when some work-items run in lock-step from those that do not. */
#include "core/range.h"
#include "diffcheck/check/stages/stages.h"

static bool has_volatile_race(const twin_inspect_report *report)
{
    for (size_t i = 0; i < report->fault_count; i++) {
        if (report->faults[i].is_volatile) {
            return true;
        }
    }
    return false;
}

/* Where a run fails, the race is left as it was found, and the result has a gap. */
static bool is_cured(twin_check_state *check, twin_examination *trial, uint32_t width)
{
    const twin_examination *exam = &check->exam;
    twin_inspect_options options = exam->options;
    options.lockstep = width;
    return twin_check_inspect(check, trial, options) && !has_volatile_race(trial->report) &&
           (trial->report->complete || !exam->report->complete);
}

/* 0 if none will do. The widest goes first, so that a true race costs one more run and not seven.
 */
static uint32_t least_width(twin_check_state *check, twin_examination *trial)
{
    uint64_t items = twin_range_group_items(&check->launch.call.range);
    uint32_t widest = 2;
    while (widest < items && widest < TWIN_MOST_LANES) {
        widest *= 2;
    }
    if (!is_cured(check, trial, widest)) {
        return 0;
    }
    uint32_t width = 2;
    while (width < widest && !is_cured(check, trial, width)) {
        width *= 2;
    }
    return width;
}

static void report_races(twin_check_state *check, uint32_t width)
{
    twin_result *result = check->result;
    const twin_inspect_report *report = check->exam.report;
    uint32_t declared = check->request->options.assumed.lockstep;
    for (size_t i = 0; i < report->fault_count; i++) {
        if (!report->faults[i].is_volatile) {
            continue;
        }
        twin_finding finding = twin_fault_finding(&report->faults[i]);
        finding.kind = TWIN_FINDING_LOCKSTEP;
        finding.verdict = TWIN_VERDICT_NON_PORTABLE;
        finding.message = twin_result_format(
            result, "right only where %u work-items run in lock-step; elsewhere, %s", width,
            finding.message);
        finding.detail =
            declared ? twin_result_format(result, "a lock-step of only %u is declared", declared)
                     : twin_result_format(
                           result, "if your devices all do, say so: --assume-lockstep %u", width);
        if (twin_check_report_kernel_fault(check, &finding)) {
            check->kernel_state = TWIN_KERNEL_FAULTY;
        }
    }
}

bool twin_check_try_lockstep(twin_check_state *check)
{
    twin_examination *exam = &check->exam;
    if (!exam->report || !has_volatile_race(exam->report)) {
        return false;
    }
    twin_examination trial;
    twin_examination_open(&trial, exam->launch, &exam->target, exam->module);
    uint32_t width = check->request->options.assumed.lockstep;
    bool is_declared = width && is_cured(check, &trial, width);
    width = is_declared ? width : least_width(check, &trial);
    twin_examination_release(&trial);
    if (!width) {
        return false;
    }
    if (!is_declared) {
        report_races(check, width);
        if (check->kernel_state != TWIN_KERNEL_FAULTY) {
            return true;
        }
    }
    /* The other faults that count are those that remain on a device that the kernel is meant for.
     */
    twin_inspect_options options = exam->options;
    options.lockstep = width;
    twin_check_inspect(check, exam, options);
    return false;
}
