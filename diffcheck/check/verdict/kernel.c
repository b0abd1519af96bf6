/* Checks the kernel with the instrumented twin, and turns its faults into findings. */
#include "diffcheck/check/verdict/verdict.h"
#include "diffcheck/policy/suppress.h"

#include <inttypes.h>
#include <math.h>

/* The instrumented twin interprets, so a launch that is known to end gets a multiple of its time.
 */
static const double glance_seconds = 3;
static const double least_seconds = 30;
static const double usual_seconds = 60;
static const double most_seconds = 900;
static const double slowdown = 2000;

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

static bool is_suppressed(const twin_inquiry *inquiry, const twin_finding *finding)
{
    return twin_suppressions_cover(inquiry->request->options.suppressions, finding,
                                   inquiry->launch.call.kernel);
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

static twin_inspect_options inspect_options(const twin_inquiry *inquiry)
{
    double timeout = inquiry->request->options.timeout;
    bool ends = inquiry->twin && !inquiry->request->hand_written;
    bool timed_out = inquiry->lanes.status == TWIN_ERR_TIMEOUT;
    double seconds = timed_out ? least_seconds : usual_seconds;
    if (ends) {
        seconds = fmin(usual_seconds + slowdown * inquiry->twin->seconds, most_seconds);
    }
    return (twin_inspect_options){.seconds = timeout > 0 ? fmax(timeout, least_seconds) : seconds};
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
    if (inquiry->standing == TWIN_KERNEL_UNKNOWN) {
        twin_result_note(result,
                         "the kernel was checked only in part: %" PRIu64 " of %" PRIu64
                         " groups, in %.0f s",
                         report->groups_run, report->groups, report->seconds);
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
    bool volatile_done = twin_inquiry_try_lockstep(inquiry);
    if (!view->report) {
        inquiry->standing = TWIN_KERNEL_UNKNOWN;
        twin_result_note(inquiry->result, "the kernel could not be checked: %s", twin_last_error());
        return;
    }
    report_faults(inquiry, volatile_done, twin_inquiry_try_sub_groups(inquiry));
    if (inquiry->standing != TWIN_KERNEL_FAULTY) {
        inquiry->standing = view->report->complete ? TWIN_KERNEL_CLEAN : TWIN_KERNEL_UNKNOWN;
    }
    if (twin_view_is_complete(view) && twin_inquiry_is_in_lockstep(inquiry) &&
        !inquiry->request->hand_written) {
        twin_outcome *outcome = twin_view_outcome(view);
        inquiry->result->failed |= !outcome;
        inquiry->twin = outcome ? outcome : inquiry->twin;
    }
    twin_inquiry_try_widths(inquiry);
    report_remarks(inquiry);
}

void twin_inquiry_examine(twin_inquiry *inquiry)
{
    if (inquiry->standing == TWIN_KERNEL_UNEXAMINED) {
        twin_view_inspect(&inquiry->view, inspect_options(inquiry));
        conclude(inquiry);
    }
}

void twin_inquiry_glance(twin_inquiry *inquiry)
{
    twin_inspect_options options = {.seconds = glance_seconds};
    if (inquiry->standing != TWIN_KERNEL_UNEXAMINED ||
        twin_view_inspect(&inquiry->view, options) != TWIN_OK) {
        return;
    }
    const twin_inspect_report *report = inquiry->view.report;
    bool decides = report->complete;
    for (size_t i = 0; i < report->fault_count; i++) {
        twin_finding finding = twin_fault_finding(&report->faults[i]);
        decides |= !report->faults[i].is_volatile && !is_suppressed(inquiry, &finding);
    }
    if (decides) {
        conclude(inquiry);
    }
}

twin_status twin_stage_kernel(twin_inquiry *inquiry)
{
    if (!inquiry->request->options.quick) {
        twin_inquiry_examine(inquiry);
    }
    return TWIN_OK;
}
