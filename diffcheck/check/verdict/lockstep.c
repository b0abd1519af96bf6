/* Tells the races that vanish when some work-items run in lock-step from those that do not. */
#include "core/range.h"
#include "diffcheck/check/verdict/verdict.h"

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
static bool is_cured(twin_inquiry *inquiry, twin_view *trial, uint32_t width)
{
    const twin_view *view = &inquiry->view;
    twin_inspect_options options = view->options;
    options.lockstep = width;
    return twin_inquiry_inspect(inquiry, trial, options) && !has_volatile_race(trial->report) &&
           (trial->report->complete || !view->report->complete);
}

/* 0 if none will do. The widest goes first, so that a true race costs one more run and not seven.
 */
static uint32_t least_width(twin_inquiry *inquiry, twin_view *trial)
{
    uint64_t items = twin_range_group_items(&inquiry->launch.call.range);
    uint32_t widest = 2;
    while (widest < items && widest < TWIN_MOST_LANES) {
        widest *= 2;
    }
    if (!is_cured(inquiry, trial, widest)) {
        return 0;
    }
    uint32_t width = 2;
    while (width < widest && !is_cured(inquiry, trial, width)) {
        width *= 2;
    }
    return width;
}

static void report_races(twin_inquiry *inquiry, uint32_t width)
{
    twin_result *result = inquiry->result;
    const twin_inspect_report *report = inquiry->view.report;
    uint32_t declared = inquiry->request->options.assumed.lockstep;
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
        if (twin_inquiry_accuse_kernel(inquiry, &finding)) {
            inquiry->standing = TWIN_KERNEL_FAULTY;
        }
    }
}

bool twin_inquiry_try_lockstep(twin_inquiry *inquiry)
{
    twin_view *view = &inquiry->view;
    if (!view->report || !has_volatile_race(view->report)) {
        return false;
    }
    twin_view trial;
    twin_view_open(&trial, view->launch, &view->target, view->module);
    uint32_t width = inquiry->request->options.assumed.lockstep;
    bool is_declared = width && is_cured(inquiry, &trial, width);
    width = is_declared ? width : least_width(inquiry, &trial);
    twin_view_release(&trial);
    if (!width) {
        return false;
    }
    if (!is_declared) {
        report_races(inquiry, width);
        if (inquiry->standing != TWIN_KERNEL_FAULTY) {
            return true;
        }
    }
    /* The other faults that count are those that remain on a device that the kernel is meant for.
     */
    twin_inspect_options options = view->options;
    options.lockstep = width;
    twin_inquiry_inspect(inquiry, view, options);
    return false;
}
