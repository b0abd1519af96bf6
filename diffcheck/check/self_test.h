/* What checking a kernel that is right by construction, on the twin alone, says of cltwin. */
#ifndef TWIN_DIFFCHECK_CHECK_SELF_TEST_H
#define TWIN_DIFFCHECK_CHECK_SELF_TEST_H

#include "diffcheck/check/check.h"

/* Adds to `result` what it comes to if the request's kernel does not compute `original`. */
twin_status twin_self_test_compare(twin_runner *runner, const twin_check_request *request,
                                   const twin_outcome *original, twin_result *result);

/* Completes the result of such a check, which ended with `status`, and gives the status to go on
 * with. A refusal of the source is then a finding. */
twin_status twin_self_test_conclude(twin_result *result, twin_status status);

#endif
