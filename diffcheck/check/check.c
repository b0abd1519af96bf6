/* The order of a check's stages, and what it hands back. */
#include "diffcheck/check/stages/inquiry.h"

#include <stdlib.h>

static twin_stage *const stages[] = {
    twin_stage_fit,    twin_stage_layout,   twin_stage_kernel,   twin_stage_twin,
    twin_stage_device, twin_stage_outputs,  twin_stage_variants, twin_stage_printed,
    twin_stage_probe,  twin_stage_expected,
};

static void name_result(const twin_inquiry *inquiry)
{
    twin_result *result = inquiry->result;
    result->kernel = twin_result_format(result, "%s", inquiry->launch.call.kernel);
    result->place = inquiry->request->signature->place;
    result->place.file =
        result->place.file ? twin_result_format(result, "%s", result->place.file) : NULL;
    result->is_quick = inquiry->request->options.quick;
    twin_result_set_target(result, inquiry->request->target, inquiry->device != NULL);
}

/* The reference may be the instrumented twin's, which neither prints nor has an engine. */
static void hand_over(twin_inquiry *inquiry, twin_check_outputs *outputs)
{
    twin_outcome *lanes = &inquiry->lanes, *twin = inquiry->twin ? inquiry->twin : lanes;
    outputs->decision =
        twin_result_decide(inquiry->result, twin->step == TWIN_STEP_DONE,
                           inquiry->device && inquiry->device->step == TWIN_STEP_DONE,
                           inquiry->request->options.prefers_twin);
    twin_inquiry_list_unset(inquiry, outputs);
    outputs->twin = *twin;
    outputs->device = inquiry->own_device;
    *twin = inquiry->own_device = (twin_outcome){0};
    if (!outputs->twin.engine && lanes->step == TWIN_STEP_DONE) {
        twin_text_release(&outputs->twin.printed);
        outputs->twin.printed = lanes->printed;
        outputs->twin.engine = lanes->engine;
        outputs->twin.engine_note = lanes->engine_note;
        lanes->printed = (twin_text){0};
    }
    twin_printed_join(&outputs->twin.printed);
}

static twin_status run_stages(twin_runner *runner, const twin_check_request *request,
                              twin_result *result, twin_check_outputs *outputs)
{
    twin_inquiry inquiry = {runner, request, result, *request->launch, .device = request->observed};
    if (!inquiry.device && twin_runner_has_device(runner)) {
        inquiry.device = &inquiry.own_device;
    }
    name_result(&inquiry);
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < TWIN_COUNT(stages) && status == TWIN_OK && !inquiry.closed; i++) {
        status = stages[i](&inquiry);
    }
    twin_inquiry_report_warnings(&inquiry);
    if (status == TWIN_ERR_MEMORY) {
        twin_inquiry_give_up(&inquiry, status, "the check could not go on");
        status = TWIN_OK;
    }
    result->range = inquiry.launch.call.range;
    if (outputs) {
        hand_over(&inquiry, outputs);
    }
    twin_view_release(&inquiry.view);
    twin_outcome_release(&inquiry.lanes);
    twin_outcome_release(&inquiry.plain);
    twin_outcome_release(&inquiry.own_device);
    return status;
}

/* A device is not blamed for what may be another command's work, or another grouping's. */
static twin_status check_alone(twin_runner *runner, const twin_check_request *request,
                               twin_result *result, twin_check_outputs *outputs)
{
    twin_check_request alone = *request;
    alone.observed = NULL;
    twin_result_release(result);
    if (outputs) {
        twin_check_outputs_release(outputs);
    }
    twin_status status = run_stages(runner, &alone, result, outputs);
    if (status != TWIN_OK || twin_result_is_failure(result)) {
        return status;
    }
    bool is_right = twin_result_verdict(result) == TWIN_VERDICT_MATCH;
    result->finding_count = 0;
    result->agreement = TWIN_OUTPUTS_DIFFERENT;
    result->evidence = TWIN_EVIDENCE_NONE;
    twin_result_give_up(result, TWIN_GAP_INTERFERENCE,
                        "its results differ from the twin's, but %s; %s", request->interference,
                        is_right ? "run again by itself, it is right"
                                 : "and it could not be run again by itself");
    if (outputs) {
        /* The twin's outputs would undo the work of the other commands. */
        outputs->decision = twin_result_decide(result, false, true, false);
    }
    return TWIN_OK;
}

twin_status twin_check(twin_runner *runner, const twin_check_request *request, twin_result *result,
                       twin_check_outputs *outputs)
{
    twin_status status = run_stages(runner, request, result, outputs);
    twin_reason reason = twin_result_decide(result, true, true, false).reason;
    if (status == TWIN_OK && request->observed && request->interference &&
        result->agreement == TWIN_OUTPUTS_DIFFERENT && reason != TWIN_REASON_KERNEL_FAULT) {
        status = check_alone(runner, request, result, outputs);
    }
    return status == TWIN_OK && result->failed ? twin_fail_memory() : status;
}

void twin_check_outputs_release(twin_check_outputs *outputs)
{
    twin_outcome_release(&outputs->twin);
    twin_outcome_release(&outputs->device);
    for (size_t i = 0; i < outputs->unset_count; i++) {
        free(outputs->unset[i]);
    }
    free((void *)outputs->unset);
    *outputs = (twin_check_outputs){0};
}
