/* Checks the kernel with the instrumented twin, and turns its faults into findings. */
#include "diffcheck/check/verdict/verdict.h"
#include "diffcheck/policy/suppress.h"

#include <inttypes.h>

twin_finding twin_fault_finding(const twin_fault *fault)
{
    bool depends_on_device = fault->kind == TWIN_FINDING_FORWARD_PROGRESS ||
                             fault->kind == TWIN_FINDING_IMPLEMENTATION_DEFINED;
    return (twin_finding){
        .kind = fault->kind,
        .verdict = depends_on_device ? TWIN_VERDICT_NON_PORTABLE : TWIN_VERDICT_KERNEL_BUG,
        .place = fault->site_count ? fault->sites[0].place : (twin_place){0},
        .message = fault->message,
        .sites = fault->sites,
        .site_count = fault->site_count,
        .variable = *fault->variable ? fault->variable : NULL,
    };
}

/* A finding with no statements counts as being in the kernel's own function. */
static bool is_suppressed(const twin_inquiry *inquiry, const twin_finding *finding)
{
    const twin_fault_site own = {finding->place, .function = inquiry->launch.call.kernel};
    return twin_suppressions_cover(inquiry->request->options.suppressions, finding->kind,
                                   finding->variable, finding->site_count ? finding->sites : &own,
                                   finding->site_count ? finding->site_count : 1);
}

bool twin_inquiry_accuse_kernel(twin_inquiry *inquiry, const twin_finding *finding)
{
    if (is_suppressed(inquiry, finding)) {
        inquiry->result->suppressed++;
        return false;
    }
    twin_result_add(inquiry->result, finding);
    return true;
}

void twin_inquiry_record_stop(twin_inquiry *inquiry, const twin_inspect_report *report,
                              twin_inspect_stop stop, const char *what)
{
    static const struct {
        twin_gap gap;
        const char *cause;
    } stops[] = {
        [TWIN_INSPECT_FAULT] = {TWIN_GAP_UNSUPPORTED,
                                "it cannot get past a fault that is suppressed"},
        [TWIN_INSPECT_BUDGET] =
            {TWIN_GAP_BUDGET,
             "its budget of operations ran out; raise --budget, or check a smaller launch"},
        [TWIN_INSPECT_CAPACITY] = {TWIN_GAP_UNSUPPORTED,
                                   "it has too many findings or barriers; check a smaller launch"},
        [TWIN_INSPECT_TIME] = {TWIN_GAP_TIME_LIMIT,
                               "its time ran out; raise --timeout, or leave that out"},
        [TWIN_INSPECT_MEMORY] = {TWIN_GAP_RESOURCES,
                                 "memory ran out; allow more, or check a smaller launch"}};
    const twin_place *loop = &report->loop_place;
    twin_result_give_up(
        inquiry->result, stops[stop].gap, "%s: %s%s", what, stops[stop].cause,
        loop->line ? twin_result_format(inquiry->result,
                                        ". The loop at %s:%u was still running, and may be endless",
                                        loop->file, loop->line)
                   : "");
}

bool twin_inquiry_inspect(twin_inquiry *inquiry, twin_view *view, twin_inspect_options options)
{
    twin_status status = twin_view_inspect(view, options);
    const twin_inspect_report *report = view->report;
    if (status != TWIN_OK) {
        twin_inquiry_give_up(inquiry, status, "the kernel could not be examined");
    } else if (!report->complete && report->stop != TWIN_INSPECT_FAULT) {
        twin_inquiry_record_stop(inquiry, report, report->stop,
                                 twin_result_format(inquiry->result,
                                                    "the kernel was examined in only %" PRIu64
                                                    " of %" PRIu64 " groups",
                                                    report->groups_run, report->groups));
    }
    return status == TWIN_OK;
}

/* The volatile races, or all the faults, may have been reported already as `lockstep`. */
static void report_faults(twin_inquiry *inquiry, bool volatile_done, bool all_done)
{
    const twin_inspect_report *report = inquiry->view.report;
    for (size_t i = 0; i < report->fault_count; i++) {
        if (volatile_done && report->faults[i].is_volatile) {
            continue;
        }
        twin_finding finding = twin_fault_finding(&report->faults[i]);
        inquiry->may_not_end |=
            finding.kind == TWIN_FINDING_HANG || finding.kind == TWIN_FINDING_FORWARD_PROGRESS;
        inquiry->is_hazard |= finding.kind != TWIN_FINDING_DATA_RACE &&
                              finding.kind != TWIN_FINDING_IMPLEMENTATION_DEFINED;
        if (!all_done && twin_inquiry_accuse_kernel(inquiry, &finding)) {
            inquiry->standing = TWIN_KERNEL_FAULTY;
        }
    }
    if (report->fault_count == TWIN_MOST_FAULTS) {
        twin_result_note(inquiry->result, "faults after the first %d are not reported",
                         TWIN_MOST_FAULTS);
    }
}

static void report_remarks(twin_inquiry *inquiry)
{
    twin_result *result = inquiry->result;
    const twin_inspect_report *report = inquiry->view.report;
    if (inquiry->standing == TWIN_KERNEL_UNKNOWN && report->stop == TWIN_INSPECT_FAULT) {
        twin_inquiry_record_stop(inquiry, report, report->stop, "the kernel was examined in part");
    }
    if (inquiry->standing == TWIN_KERNEL_CLEAN && report->order_dependent) {
        twin_result_report(result, TWIN_VERDICT_MATCH, TWIN_FINDING_ORDER_DEPENDENT,
                           report->order_place,
                           "the result can depend on the order in which work-items get here");
    }
    if (result->suppressed) {
        twin_result_note(result, "%zu finding%s suppressed", result->suppressed,
                         result->suppressed == 1 ? " is" : "s are");
    }
}

/* From the view's first inspection to the kernel's standing. */
static void conclude(twin_inquiry *inquiry)
{
    twin_view *view = &inquiry->view;
    twin_coverage *coverage = &inquiry->result->coverage;
    bool volatile_done = twin_inquiry_try_lockstep(inquiry);
    if (!view->report) {
        inquiry->standing = TWIN_KERNEL_UNKNOWN;
        return;
    }
    report_faults(inquiry, volatile_done, twin_inquiry_try_sub_groups(inquiry));
    if (inquiry->standing != TWIN_KERNEL_FAULTY) {
        inquiry->standing = view->report->complete ? TWIN_KERNEL_CLEAN : TWIN_KERNEL_UNKNOWN;
    }
    coverage->examined = view->report->complete;
    coverage->examined_in_part = !view->report->complete;
    coverage->groups = view->report->groups;
    coverage->groups_examined =
        view->report->complete ? coverage->groups : view->report->groups_run;
    if (view->options.lockstep && !inquiry->request->hand_written) {
        twin_inquiry_use_inspection(inquiry);
    }
    twin_inquiry_try_widths(inquiry);
    report_remarks(inquiry);
}

void twin_inquiry_examine(twin_inquiry *inquiry)
{
    if (inquiry->standing == TWIN_KERNEL_UNEXAMINED) {
        twin_inquiry_inspect(inquiry, &inquiry->view,
                             twin_examination_limits(&inquiry->request->options));
        conclude(inquiry);
    }
}

/* One that the user has suppressed is never reported, but still keeps a device from blame. */
bool twin_inquiry_escalate_warnings(twin_inquiry *inquiry)
{
    const twin_inspect_report *report = inquiry->view.report;
    for (size_t i = 0; report && i < report->warning_count; i++) {
        twin_finding finding = twin_fault_finding(&report->warnings[i]);
        inquiry->is_exploited |=
            report->warnings[i].harm == TWIN_HARM_IF_EXPLOITED && !is_suppressed(inquiry, &finding);
    }
    return inquiry->is_exploited;
}

void twin_inquiry_report_warnings(twin_inquiry *inquiry)
{
    const twin_inspect_report *report = inquiry->view.report;
    for (size_t i = 0; report && i < report->warning_count; i++) {
        twin_finding finding = twin_fault_finding(&report->warnings[i]);
        bool is_cause = inquiry->is_exploited && report->warnings[i].harm == TWIN_HARM_IF_EXPLOITED;
        finding.is_warning = !is_cause && !inquiry->request->options.strict;
        twin_inquiry_accuse_kernel(inquiry, &finding);
    }
}

twin_status twin_stage_kernel(twin_inquiry *inquiry)
{
    if (!inquiry->request->options.quick) {
        twin_inquiry_examine(inquiry);
    }
    return TWIN_OK;
}
