/* Runs those of a check's stages that need only the instrumented twin. */
#include "diffcheck/check/screening.h"

#include "diffcheck/check/verdict/verdict.h"

twin_status twin_screening_start(twin_screening *out, twin_runner *runner,
                                 const twin_check_request *request)
{
    *out = (twin_screening){.view = &out->inquiry.view,
                            .inquiry = {runner, request, &out->result, *request->launch}};
    twin_inquiry *inquiry = &out->inquiry;
    twin_status status = twin_stage_fit(inquiry);
    if (status == TWIN_OK && !inquiry->closed) {
        status = twin_stage_layout(inquiry);
    }
    if (status == TWIN_OK && !inquiry->closed) {
        twin_inquiry_examine(inquiry);
    }
    return status == TWIN_OK && !out->view->module
               ? twin_view_open(out->view, &inquiry->launch, request->target, request->module)
               : status;
}

void twin_screening_release(twin_screening *self)
{
    twin_view_release(&self->inquiry.view);
    twin_result_release(&self->result);
}

bool twin_screening_is_clean(const twin_screening *self)
{
    return self->inquiry.standing == TWIN_KERNEL_CLEAN && !self->result.gap &&
           !self->result.failed && !twin_result_is_failure(&self->result);
}

const char *twin_screening_doubt(twin_screening *self)
{
    twin_result *result = &self->result;
    if (twin_result_is_failure(result)) {
        return twin_result_format(result, "the kernel has a fault of its own: %s",
                                  result->findings[0].message);
    }
    if (result->reason) {
        return result->reason;
    }
    return twin_inquiry_is_in_lockstep(&self->inquiry)
               ? "the kernel relies on work-items that run in lock-step"
               : twin_inquiry_excuse(&self->inquiry);
}

bool twin_screening_is_wrong(twin_screening *self, const twin_outcome *device)
{
    twin_inquiry *inquiry = &self->inquiry;
    const twin_party actual = {device, "device"};
    const twin_outcome *twin = twin_screening_is_clean(self) ? twin_view_outcome(self->view) : NULL;
    const char *open_choice = NULL;
    return twin && device->step == TWIN_STEP_DONE && twin_inquiry_differ(inquiry, twin, device) &&
           twin_inquiry_rule(inquiry, self->view, actual).kind == TWIN_RULING_OUTSIDE &&
           !twin_inquiry_find_sub_group(inquiry, actual, &open_choice) && !open_choice;
}
