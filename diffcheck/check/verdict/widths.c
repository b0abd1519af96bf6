/* Runs the launch with the other address width, and reports what depends on it. */
#include "core/shape.h"
#include "diffcheck/check/verdict/layouts.h"
#include "diffcheck/check/verdict/verdict.h"

static const char *side_name(const twin_view *view)
{
    return view->target.address_bits == 32 ? "32-bit twin" : "64-bit twin";
}

static void accuse(twin_inquiry *inquiry, twin_finding finding)
{
    finding.kind = TWIN_FINDING_ADDRESS_WIDTH;
    finding.verdict = TWIN_VERDICT_NON_PORTABLE;
    twin_inquiry_accuse_kernel(inquiry, &finding);
}

static void report_layout(twin_inquiry *inquiry, const twin_view *other, size_t index)
{
    twin_result *result = inquiry->result;
    const twin_param *param = &inquiry->view.signature->params[index];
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
            twin_members_table(result, side_name(&inquiry->view), &left, side_name(other), &right);
    }
    accuse(inquiry, finding);
}

/* Whether the host's bytes mean the same at both widths. */
static bool compare_layouts(twin_inquiry *inquiry, const twin_view *other)
{
    const twin_signature *ours = inquiry->view.signature;
    bool same = ours->param_count == other->signature->param_count;
    for (size_t i = 0; i < ours->param_count && i < other->signature->param_count; i++) {
        const twin_param *param = &ours->params[i];
        const twin_param *theirs = &other->signature->params[i];
        if (param->kind != theirs->kind) {
            same = false;
        } else if (param->kind != TWIN_PARAM_LOCAL && param->layout && theirs->layout &&
                   !twin_layout_is_same(param->layout, theirs->layout)) {
            report_layout(inquiry, other, i);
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

static bool report_new_faults(twin_inquiry *inquiry, const twin_view *other)
{
    bool found = false;
    for (size_t i = 0; i < other->report->fault_count; i++) {
        const twin_fault *fault = &other->report->faults[i];
        if (!has_fault_at(inquiry->view.report, fault)) {
            twin_finding finding = twin_fault_finding(fault);
            finding.message = twin_result_format(inquiry->result, "with %u address bits: %s",
                                                 other->target.address_bits, fault->message);
            accuse(inquiry, finding);
            found = true;
        }
    }
    return found;
}

static void report_difference(twin_inquiry *inquiry, twin_view *other,
                              struct twin_arg_difference *item)
{
    twin_result *result = inquiry->result;
    const twin_arg *arg = &inquiry->launch.call.args[item->arg];
    item->difference.reference_side = side_name(&inquiry->view);
    twin_finding finding = twin_inquiry_describe_difference(inquiry, &item->difference);
    finding.message =
        twin_result_format(result, "the result depends on the address width: %s", finding.message);

    twin_inspect_options options = other->options;
    options.watches = true;
    options.watched_memory = arg->memory;
    options.watched_offset = arg->offset + item->difference.samples[0].offset;
    twin_view ours;
    twin_view_open(&ours, &inquiry->launch, &inquiry->view.target, inquiry->view.module);
    twin_view *const views[] = {other, &ours};
    twin_fault_site store;
    for (size_t i = 0; i < TWIN_COUNT(views) && !finding.site_count; i++) {
        if (twin_view_inspect(views[i], options) == TWIN_OK &&
            twin_inspection_last_store(views[i]->inspection, &store)) {
            finding.place = store.place;
            finding.sites = &store;
            finding.site_count = 1;
        }
    }
    accuse(inquiry, finding);
    twin_view_release(&ours);
}

/* A difference that the bounds allow, such as another order of atomics, is not the width's doing.
 */
static twin_agreement compare_results(twin_inquiry *inquiry, twin_view *other)
{
    if (!twin_inquiry_inspect(inquiry, other, inquiry->view.options) ||
        report_new_faults(inquiry, other) || !other->report->complete) {
        return TWIN_OUTPUTS_UNKNOWN;
    }
    twin_party ours = {twin_view_outcome(&inquiry->view), side_name(&inquiry->view)};
    twin_party theirs = {twin_view_outcome(other), side_name(other)};
    if (!ours.outcome || !theirs.outcome) {
        twin_inquiry_give_up(inquiry, twin_fail_memory(), "the other address width was not tried");
        return TWIN_OUTPUTS_UNKNOWN;
    }
    twin_differences differences;
    twin_agreement agreement = twin_inquiry_compare(inquiry, ours, theirs, &differences);
    if (agreement != TWIN_OUTPUTS_DIFFERENT) {
        return agreement;
    }
    /* Both runs round alike and take the same order, so a bound matters only where that may slip.
     */
    if (inquiry->view.report->order_dependent || inquiry->view.report->fault_count) {
        twin_ruling ruling = twin_inquiry_rule(inquiry, &inquiry->view, theirs);
        if (ruling.kind != TWIN_RULING_OUTSIDE) {
            return TWIN_OUTPUTS_CLOSE;
        }
        differences = ruling.differences.count ? ruling.differences : differences;
    }
    if (differences.count) {
        report_difference(inquiry, other, differences.items);
    }
    return agreement;
}

void twin_inquiry_try_widths(twin_inquiry *inquiry)
{
    if (inquiry->request->options.assumed.address_bits) {
        return;
    }
    twin_profile target = inquiry->view.target;
    target.address_bits = target.address_bits == 32 ? 64 : 32;
    twin_view other;
    twin_status status = twin_view_open_briefly(&other, inquiry->runner, &inquiry->launch, &target);
    if (status == TWIN_OK && compare_layouts(inquiry, &other) &&
        inquiry->standing == TWIN_KERNEL_CLEAN) {
        status = twin_call_fits(&inquiry->launch.call, other.signature, other.facts, &target);
        if (status == TWIN_OK) {
            inquiry->across_widths = compare_results(inquiry, &other);
        }
    }
    if (status == TWIN_ERR_MEMORY) {
        twin_inquiry_give_up(inquiry, status, "the other address width was not tried");
    } else if (status != TWIN_OK) {
        twin_result_note(inquiry->result, "the %s cannot take the same launch: %s",
                         side_name(&other), twin_last_error());
    }
    twin_view_release(&other);
}
