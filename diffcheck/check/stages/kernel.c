/* Checks the kernel with the instrumented twin, and turns its faults into findings. */
#include "diffcheck/check/stages/stages.h"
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
static bool is_suppressed(const twin_check_state *check, const twin_finding *finding)
{
    const twin_fault_site own = {finding->place, .function = check->launch.call.kernel};
    return twin_suppressions_cover(check->request->options.suppressions, finding->kind,
                                   finding->variable, finding->site_count ? finding->sites : &own,
                                   finding->site_count ? finding->site_count : 1);
}

bool twin_check_report_kernel_fault(twin_check_state *check, const twin_finding *finding)
{
    if (is_suppressed(check, finding)) {
        check->result->suppressed++;
        return false;
    }
    twin_result_add(check->result, finding);
    return true;
}

void twin_check_record_stop(twin_check_state *check, const twin_inspect_report *report,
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
        check->result, stops[stop].gap, "%s: %s%s", what, stops[stop].cause,
        loop->line ? twin_result_format(check->result,
                                        ". The loop at %s:%u was still running, and may be endless",
                                        loop->file, loop->line)
                   : "");
}

bool twin_check_inspect(twin_check_state *check, twin_examination *exam,
                        twin_inspect_options options)
{
    twin_status status = twin_examination_run(exam, options);
    const twin_inspect_report *report = exam->report;
    if (status != TWIN_OK) {
        twin_check_give_up(check, status, "the kernel could not be examined");
    } else if (!report->complete && report->stop != TWIN_INSPECT_FAULT) {
        twin_check_record_stop(check, report, report->stop,
                               twin_result_format(check->result,
                                                  "the kernel was examined in only %" PRIu64
                                                  " of %" PRIu64 " groups",
                                                  report->groups_run, report->groups));
    }
    return status == TWIN_OK;
}

/* The volatile races, or all the faults, may have been reported already as `lockstep`. */
static void report_faults(twin_check_state *check, bool volatile_done, bool all_done)
{
    const twin_inspect_report *report = check->exam.report;
    for (size_t i = 0; i < report->fault_count; i++) {
        if (volatile_done && report->faults[i].is_volatile) {
            continue;
        }
        twin_finding finding = twin_fault_finding(&report->faults[i]);
        check->may_not_end |=
            finding.kind == TWIN_FINDING_HANG || finding.kind == TWIN_FINDING_FORWARD_PROGRESS;
        check->is_hazard |= finding.kind != TWIN_FINDING_DATA_RACE &&
                            finding.kind != TWIN_FINDING_IMPLEMENTATION_DEFINED;
        if (!all_done && twin_check_report_kernel_fault(check, &finding)) {
            check->kernel_state = TWIN_KERNEL_FAULTY;
        }
    }
    if (report->fault_count == TWIN_MOST_FAULTS) {
        twin_result_note(check->result, "faults after the first %d are not reported",
                         TWIN_MOST_FAULTS);
    }
}

static void report_remarks(twin_check_state *check)
{
    twin_result *result = check->result;
    const twin_inspect_report *report = check->exam.report;
    if (check->kernel_state == TWIN_KERNEL_UNKNOWN && report->stop == TWIN_INSPECT_FAULT) {
        twin_check_record_stop(check, report, report->stop, "the kernel was examined in part");
    }
    if (check->kernel_state == TWIN_KERNEL_CLEAN && report->order_dependent) {
        twin_result_report(result, TWIN_VERDICT_MATCH, TWIN_FINDING_ORDER_DEPENDENT,
                           report->order_place,
                           "the result can depend on the order in which work-items get here");
    }
    if (result->suppressed) {
        twin_result_note(result, "%zu finding%s suppressed", result->suppressed,
                         result->suppressed == 1 ? " is" : "s are");
    }
}

/* From the examination's first inspection to the kernel's state. */
static void conclude(twin_check_state *check)
{
    twin_examination *exam = &check->exam;
    twin_coverage *coverage = &check->result->coverage;
    bool volatile_done = twin_check_try_lockstep(check);
    if (!exam->report) {
        check->kernel_state = TWIN_KERNEL_UNKNOWN;
        return;
    }
    report_faults(check, volatile_done, twin_check_try_sub_groups(check));
    if (check->kernel_state != TWIN_KERNEL_FAULTY) {
        check->kernel_state = exam->report->complete ? TWIN_KERNEL_CLEAN : TWIN_KERNEL_UNKNOWN;
    }
    coverage->examined = exam->report->complete;
    coverage->examined_in_part = !exam->report->complete;
    coverage->groups = exam->report->groups;
    coverage->groups_examined =
        exam->report->complete ? coverage->groups : exam->report->groups_run;
    if (exam->options.lockstep && !check->request->hand_written) {
        twin_check_use_inspection(check);
    }
    twin_check_try_widths(check);
    report_remarks(check);
}

void twin_check_examine(twin_check_state *check)
{
    if (check->kernel_state == TWIN_KERNEL_UNEXAMINED) {
        twin_check_inspect(check, &check->exam, twin_examination_limits(&check->request->options));
        conclude(check);
    }
}

/* One that the user has suppressed is never reported, but still keeps a device from blame. */
bool twin_check_escalate_warnings(twin_check_state *check)
{
    const twin_inspect_report *report = check->exam.report;
    for (size_t i = 0; report && i < report->warning_count; i++) {
        twin_finding finding = twin_fault_finding(&report->warnings[i]);
        check->is_exploited |=
            report->warnings[i].harm == TWIN_HARM_IF_EXPLOITED && !is_suppressed(check, &finding);
    }
    return check->is_exploited;
}

void twin_check_report_warnings(twin_check_state *check)
{
    const twin_inspect_report *report = check->exam.report;
    const twin_kernel_facts *facts = check->request->facts;
    if (facts->inline_only) {
        twin_finding finding = {
            TWIN_FINDING_BUILD_FAILURE, TWIN_VERDICT_NON_PORTABLE, facts->inline_place,
            twin_result_format(
                check->result,
                "`%s` is plain `inline`, so a driver that does not inline it finds no "
                "definition to link; make it `static inline`",
                facts->inline_only),
            .is_warning = !check->request->options.strict};
        twin_check_report_kernel_fault(check, &finding);
    }
    for (size_t i = 0; report && i < report->warning_count; i++) {
        twin_finding finding = twin_fault_finding(&report->warnings[i]);
        bool is_cause = check->is_exploited && report->warnings[i].harm == TWIN_HARM_IF_EXPLOITED;
        finding.is_warning = !is_cause && !check->request->options.strict;
        twin_check_report_kernel_fault(check, &finding);
    }
}

twin_status twin_stage_kernel(twin_check_state *check)
{
    if (!check->request->options.quick) {
        twin_check_examine(check);
    }
    return TWIN_OK;
}
