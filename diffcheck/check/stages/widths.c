/* Runs the launch with the other address width, and reports what depends on it. */
#include "core/shape.h"
#include "diffcheck/check/layouts.h"
#include "diffcheck/check/stages/stages.h"

static const char *side_name(const twin_examination *exam)
{
    return exam->target.address_bits == 32 ? "32-bit twin" : "64-bit twin";
}

static void accuse(twin_check_state *check, twin_finding finding)
{
    finding.kind = TWIN_FINDING_ADDRESS_WIDTH;
    finding.verdict = TWIN_VERDICT_NON_PORTABLE;
    twin_check_report_kernel_fault(check, &finding);
}

static void report_layout(twin_check_state *check, const twin_examination *other, size_t index)
{
    twin_result *result = check->result;
    const twin_param *param = &check->exam.signature->params[index];
    const twin_layout *theirs = other->signature->params[index].layout;
    bool is_record = twin_layout_is_record(param->layout) && twin_layout_is_record(theirs);
    twin_finding finding = {
        .place = is_record && param->layout->place.line ? param->layout->place : param->place,
        .message = twin_result_format(
            result, "the host shares `%s` (%s), whose layout depends on the address width",
            param->name, param->type_name),
        .variable = param->name,
    };
    if (is_record) {
        twin_members left = twin_members_list(result, param->layout);
        twin_members right = twin_members_list(result, theirs);
        finding.detail =
            twin_members_table(result, side_name(&check->exam), &left, side_name(other), &right);
    }
    accuse(check, finding);
}

/* Whether the host's bytes mean the same at both widths. */
static bool compare_layouts(twin_check_state *check, const twin_examination *other)
{
    const twin_signature *ours = check->exam.signature;
    bool same = ours->param_count == other->signature->param_count;
    for (size_t i = 0; i < ours->param_count && i < other->signature->param_count; i++) {
        const twin_param *param = &ours->params[i];
        const twin_param *theirs = &other->signature->params[i];
        if (param->kind != theirs->kind) {
            same = false;
        } else if (param->kind != TWIN_PARAM_LOCAL && param->layout && theirs->layout &&
                   !twin_layout_is_same(param->layout, theirs->layout)) {
            report_layout(check, other, i);
            same = false;
        }
    }
    return same;
}

static bool has_fault_at(const twin_inspect_report *report, const twin_fault *fault)
{
    for (size_t i = 0; i < report->fault_count; i++) {
        const twin_fault *each = &report->faults[i];
        if (each->kind == fault->kind && each->sites[0].place.line == fault->sites[0].place.line) {
            return true;
        }
    }
    return false;
}

static bool report_new_faults(twin_check_state *check, const twin_examination *other)
{
    bool found = false;
    for (size_t i = 0; i < other->report->fault_count; i++) {
        const twin_fault *fault = &other->report->faults[i];
        if (!has_fault_at(check->exam.report, fault)) {
            twin_finding finding = twin_fault_finding(fault);
            finding.message = twin_result_format(check->result, "with %u address bits: %s",
                                                 other->target.address_bits, fault->message);
            accuse(check, finding);
            found = true;
        }
    }
    return found;
}

static void report_difference(twin_check_state *check, twin_examination *other,
                              struct twin_arg_difference *item)
{
    twin_result *result = check->result;
    const twin_arg *arg = &check->launch.call.args[item->arg];
    item->difference.reference_side = side_name(&check->exam);
    twin_finding finding = twin_check_describe_difference(check, &item->difference);
    finding.message =
        twin_result_format(result, "the result depends on the address width: %s", finding.message);

    twin_inspect_options options = other->options;
    options.watches = true;
    options.watched_memory = arg->memory;
    options.watched_offset = arg->offset + item->difference.samples[0].offset;
    twin_examination ours;
    twin_examination_open(&ours, &check->launch, &check->exam.target, check->exam.module);
    twin_examination *const exams[] = {other, &ours};
    twin_fault_site store;
    for (size_t i = 0; i < TWIN_COUNT(exams) && !finding.site_count; i++) {
        if (twin_examination_run(exams[i], options) == TWIN_OK &&
            twin_inspection_last_store(exams[i]->inspection, &store)) {
            finding.place = store.place;
            finding.sites = &store;
            finding.site_count = 1;
        }
    }
    accuse(check, finding);
    twin_examination_release(&ours);
}

/* A difference that the bounds allow, such as another order of atomics, is not the width's doing.
 */
static twin_agreement compare_results(twin_check_state *check, twin_examination *other)
{
    if (twin_inspection_covers(check->exam.inspection, other->module)) {
        return TWIN_OUTPUTS_IDENTICAL;
    }
    if (!twin_check_inspect(check, other, check->exam.options) || report_new_faults(check, other) ||
        !other->report->complete) {
        return TWIN_OUTPUTS_UNKNOWN;
    }
    twin_named_outcome ours = {twin_examination_outcome(&check->exam), side_name(&check->exam)};
    twin_named_outcome theirs = {twin_examination_outcome(other), side_name(other)};
    if (!ours.outcome || !theirs.outcome) {
        twin_check_give_up(check, twin_fail_memory(), "the other address width was not tried");
        return TWIN_OUTPUTS_UNKNOWN;
    }
    twin_differences differences;
    twin_agreement agreement = twin_check_compare(check, ours, theirs, &differences);
    if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        return agreement;
    }
    /* Both runs round alike and take the same order, so a bound matters only where that may slip.
     */
    if (check->exam.report->order_dependent || check->exam.report->fault_count) {
        twin_bounds_test test = twin_check_test_bounds(check, &check->exam, theirs);
        if (test.kind != TWIN_BOUNDS_OUTSIDE) {
            return TWIN_OUTPUTS_CLOSE;
        }
        differences = test.differences.count ? test.differences : differences;
    }
    if (differences.count) {
        report_difference(check, other, differences.items);
    }
    return agreement;
}

void twin_check_try_widths(twin_check_state *check)
{
    if (check->request->options.assumed.address_bits) {
        return;
    }
    twin_profile target = check->exam.target;
    target.address_bits = target.address_bits == 32 ? 64 : 32;
    twin_examination other;
    twin_status status =
        twin_examination_open_cached(&other, check->runner, &check->launch, &target);
    if (status == TWIN_OK && compare_layouts(check, &other) &&
        check->kernel_state == TWIN_KERNEL_CLEAN) {
        status = twin_call_fits(&check->launch.call, other.signature, other.facts, &target);
        if (status == TWIN_OK) {
            check->across_widths = compare_results(check, &other);
        }
    }
    if (status == TWIN_ERR_MEMORY) {
        twin_check_give_up(check, status, "the other address width was not tried");
    } else if (status != TWIN_OK) {
        twin_result_note(check->result, "the %s cannot take the same launch: %s", side_name(&other),
                         twin_last_error());
    }
    twin_examination_release(&other);
}
