/* The order of a check's stages. */
#include "diffcheck/check/stages/inquiry.h"

#include <stdlib.h>

static twin_stage *const stages[] = {
    twin_stage_fit,      twin_stage_layout, twin_stage_twin,
    twin_stage_kernel,   twin_stage_device, twin_stage_outputs,
    twin_stage_variants, twin_stage_probe,  twin_stage_expected,
};

static void name_result(const twin_inquiry *inquiry)
{
    twin_result *result = inquiry->result;
    result->kernel = twin_result_format(result, "%s", inquiry->launch.call.kernel);
    twin_result_set_target(result, inquiry->request->target, inquiry->device != NULL);
}

static void hand_over(twin_inquiry *inquiry, twin_check_outputs *outputs)
{
    twin_outcome *twin = inquiry->twin ? inquiry->twin : &inquiry->lanes;
    *outputs = (twin_check_outputs){.twin = *twin, .device = inquiry->own_device};
    twin_inquiry_list_unset(inquiry, outputs);
    *twin = inquiry->own_device = (twin_outcome){0};
}

twin_status twin_check(twin_runner *runner, const twin_check_request *request, twin_result *result,
                       twin_check_outputs *outputs)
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
    result->range = inquiry.launch.call.range;
    result->glanced = inquiry.standing == TWIN_KERNEL_UNKNOWN;
    result->examined = inquiry.standing > TWIN_KERNEL_UNKNOWN;
    if (outputs) {
        hand_over(&inquiry, outputs);
    }
    twin_view_release(&inquiry.view);
    twin_outcome_release(&inquiry.lanes);
    twin_outcome_release(&inquiry.plain);
    twin_outcome_release(&inquiry.own_device);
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
    outputs->unset = NULL;
    outputs->unset_count = 0;
}
