/* Turns a fault of cltwin's own into a finding that blames no device. */
#include "diffcheck/check/self_test.h"

twin_status twin_self_test_compare(twin_runner *runner, const twin_check_request *request,
                                   const twin_outcome *original, twin_result *result)
{
    twin_check_request against = *request;
    against.observed = original;
    twin_result compared = {0};
    const twin_status status = twin_check(runner, &against, &compared, NULL);
    if (status == TWIN_OK && twin_result_is_failure(&compared)) {
        twin_result_report(result, TWIN_VERDICT_MISMATCH, TWIN_FINDING_WRONG_RESULT,
                           request->signature->place,
                           "the variation does not compute what the original does");
    } else if (status == TWIN_OK && compared.gap) {
        twin_result_give_up(result, compared.gap, "against the original: %s", compared.reason);
    }
    twin_result_release(&compared);
    return status;
}

twin_status twin_self_test_conclude(twin_result *result, twin_status status)
{
    if (status == TWIN_ERR_SOURCE) {
        twin_result_report(result, TWIN_VERDICT_MISMATCH, TWIN_FINDING_BUILD_FAILURE,
                           (twin_place){0}, "the twin refuses the source: %s", twin_last_error());
        status = TWIN_OK;
    }
    if (status == TWIN_OK && twin_result_is_failure(result)) {
        twin_result_note(result, "this is a bug in cltwin itself, and not in any device: "
                                 "please report it with the command that repeats it");
    }
    return status;
}
