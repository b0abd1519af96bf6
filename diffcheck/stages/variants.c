/* With no device, holds lanes and a 32-bit twin against the plain one. */
#include "diffcheck/data/shape.h"
#include "diffcheck/stages/inquiry.h"

static bool same_layout(const twin_layout *a, const twin_layout *b)
{
    if (!a || !b) {
        return a == b;
    }
    if (a->kind != b->kind || a->size != b->size || a->count != b->count) {
        return false;
    }
    if (a->kind == TWIN_LAYOUT_ARRAY) {
        return same_layout(a->element, b->element);
    }
    if (!twin_layout_is_record(a)) {
        return a->kind == TWIN_LAYOUT_VOID || a->scalar == b->scalar;
    }
    for (uint64_t i = 0; i < a->count; i++) {
        if (a->fields[i].offset != b->fields[i].offset ||
            !same_layout(a->fields[i].layout, b->fields[i].layout)) {
            return false;
        }
    }
    return true;
}

static twin_status check_arguments(const twin_signature *wide, const twin_signature *narrow)
{
    if (wide->param_count != narrow->param_count) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "the kernel has other parameters there");
    }
    for (size_t i = 0; i < wide->param_count; i++) {
        const twin_param *param = &wide->params[i];
        if (param->kind != narrow->params[i].kind ||
            !same_layout(param->layout, narrow->params[i].layout)) {
            return twin_fail(TWIN_ERR_UNSUPPORTED, "`%s` (%s) has another layout there",
                             param->name, param->type_name);
        }
    }
    return TWIN_OK;
}

static twin_status takes_same_launch(const twin_inquiry *inquiry, const twin_profile *narrow)
{
    twin_module *module = NULL;
    twin_status status = twin_module_create(&module, &inquiry->launch.source, narrow, NULL);
    if (status != TWIN_OK) {
        return status;
    }
    size_t kernel = 0;
    status =
        twin_module_find(module, inquiry->launch.call.kernel, &kernel)
            ? check_arguments(inquiry->request->signature, twin_module_signature(module, kernel))
            : twin_fail(TWIN_ERR_UNSUPPORTED, "the kernel does not exist there");
    if (status == TWIN_OK) {
        status = twin_call_fits(&inquiry->launch.call, inquiry->request->signature,
                                twin_module_facts(module, kernel), narrow);
    }
    twin_module_destroy(module);
    return status;
}

static twin_agreement compare_narrow(twin_inquiry *inquiry)
{
    twin_profile narrow = *inquiry->request->target;
    narrow.address_bits = 32;
    if (takes_same_launch(inquiry, &narrow) != TWIN_OK) {
        twin_result_note(inquiry->result, "the 32-bit twin cannot take the same launch: %s",
                         twin_last_error());
        return TWIN_OUTPUTS_UNKNOWN;
    }
    twin_agreement agreement = TWIN_OUTPUTS_UNKNOWN;
    twin_outcome outcome;
    twin_inquiry_run_twin(inquiry, &narrow, TWIN_EMITTER_PLAIN, &outcome);
    if (outcome.step == TWIN_STEP_DONE) {
        agreement = twin_inquiry_compare(inquiry, (twin_party){&inquiry->plain, "64-bit twin"},
                                         (twin_party){&outcome, "32-bit twin"}, true);
    } else if (outcome.step == TWIN_STEP_LAUNCH) {
        twin_inquiry_report_failure(inquiry, &outcome, "32-bit twin");
    } else {
        twin_result_note(inquiry->result, "the 32-bit twin could not run: %s",
                         twin_text_string(&outcome.error));
    }
    twin_outcome_release(&outcome);
    return agreement;
}

twin_status twin_stage_variants(twin_inquiry *inquiry)
{
    if (inquiry->device) {
        return TWIN_OK;
    }
    if (!twin_inquiry_use_plain(inquiry)) {
        twin_inquiry_report_failure(inquiry, &inquiry->plain, "plain twin");
        return TWIN_OK;
    }
    if (inquiry->lanes.step != TWIN_STEP_DONE) {
        twin_inquiry_report_failure(inquiry, &inquiry->lanes, "lanes twin");
        return TWIN_OK;
    }
    twin_agreement agreement = twin_inquiry_compare(inquiry, (twin_party){&inquiry->plain, "plain"},
                                                    (twin_party){&inquiry->lanes, "lanes"}, true);
    /* Where two runs at one width differ, a third at another would say nothing about the width. */
    if (agreement != TWIN_OUTPUTS_DIFFERENT && inquiry->request->target->address_bits == 64) {
        twin_agreement narrow = compare_narrow(inquiry);
        agreement = narrow > agreement ? narrow : agreement;
    }
    twin_inquiry_set_agreement(inquiry, agreement);
    return TWIN_OK;
}
