/* Runs those of a check's stages that need only the instrumented twin. */
#include "diffcheck/check/screening.h"

#include "diffcheck/check/stages/stages.h"

twin_status twin_screening_start(twin_screening *out, twin_runner *runner,
                                 const twin_check_request *request)
{
    *out = (twin_screening){.exam = &out->check.exam,
                            .check = {runner, request, &out->result, .launch = *request->launch}};
    twin_check_state *check = &out->check;
    twin_status status = twin_stage_fit(check);
    if (status == TWIN_OK && !check->is_finished) {
        status = twin_stage_struct_sizes(check);
    }
    if (status == TWIN_OK && !check->is_finished) {
        twin_check_examine(check);
    }
    return status == TWIN_OK && !out->exam->module
               ? twin_examination_open(out->exam, &check->launch, request->target, request->module)
               : status;
}

void twin_screening_release(twin_screening *self)
{
    twin_examination_release(&self->check.exam);
    twin_result_release(&self->result);
}

bool twin_screening_is_clean(const twin_screening *self)
{
    return self->check.kernel_state == TWIN_KERNEL_CLEAN && !self->result.gap &&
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
    return twin_check_is_in_lockstep(&self->check)
               ? "the kernel relies on work-items that run in lock-step"
               : twin_check_why_no_blame(&self->check);
}

bool twin_screening_is_wrong(twin_screening *self, const twin_outcome *device)
{
    twin_check_state *check = &self->check;
    const twin_named_outcome actual = {device, "device"};
    const twin_outcome *twin =
        twin_screening_is_clean(self) ? twin_examination_outcome(self->exam) : NULL;
    const char *open_choice = NULL;
    return twin && device->step == TWIN_STEP_DONE && twin_check_differ(check, twin, device) &&
           twin_check_test_bounds(check, self->exam, actual).kind == TWIN_BOUNDS_OUTSIDE &&
           !twin_check_find_sub_group(check, actual, &open_choice) && !open_choice;
}
