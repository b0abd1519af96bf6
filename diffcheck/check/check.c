/* The order of a check's stages, and what it hands back. */
#include "diffcheck/check/stages/stages.h"

#include <stdlib.h>

static twin_stage *const stages[] = {
    twin_stage_fit,    twin_stage_struct_sizes, twin_stage_kernel,   twin_stage_twin,
    twin_stage_device, twin_stage_outputs,      twin_stage_variants, twin_stage_printed,
    twin_stage_probe,  twin_stage_expected,
};

static void name_result(const twin_check_state *check)
{
    twin_result *result = check->result;
    result->kernel = twin_result_format(result, "%s", check->launch.call.kernel);
    result->place = check->request->signature->place;
    result->place.file =
        result->place.file ? twin_result_format(result, "%s", result->place.file) : NULL;
    result->is_quick = check->request->options.quick;
    twin_result_set_target(result, check->request->target, check->device != NULL);
}

/* The reference may be the instrumented twin's, which neither prints nor has an engine. */
static void hand_over(twin_check_state *check, twin_check_outputs *outputs)
{
    twin_outcome *lanes = &check->lanes, *twin = check->twin ? check->twin : lanes;
    outputs->decision = twin_result_decide(check->result, twin->step == TWIN_STEP_DONE,
                                           check->device && check->device->step == TWIN_STEP_DONE);
    twin_check_list_unset(check, outputs);
    outputs->twin = *twin;
    outputs->device = check->own_device;
    *twin = check->own_device = (twin_outcome){0};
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
    twin_check_state check = {runner, request, result, *request->launch,
                              .device = request->observed};
    if (!check.device && twin_runner_has_device(runner)) {
        check.device = &check.own_device;
    }
    name_result(&check);
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < TWIN_COUNT(stages) && status == TWIN_OK && !check.is_finished; i++) {
        status = stages[i](&check);
    }
    twin_check_report_warnings(&check);
    if (status == TWIN_ERR_MEMORY) {
        twin_check_give_up(&check, status, "the check could not go on");
        status = TWIN_OK;
    }
    result->range = check.launch.call.range;
    if (outputs) {
        hand_over(&check, outputs);
    }
    twin_examination_release(&check.exam);
    twin_outcome_release(&check.lanes);
    twin_outcome_release(&check.plain);
    twin_outcome_release(&check.own_device);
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
        outputs->decision = twin_result_decide(result, false, true);
    }
    return TWIN_OK;
}

twin_status twin_check(twin_runner *runner, const twin_check_request *request, twin_result *result,
                       twin_check_outputs *outputs)
{
    twin_status status = run_stages(runner, request, result, outputs);
    twin_reason reason = twin_result_decide(result, true, true).reason;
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
