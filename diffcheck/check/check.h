/* The checker behind every door: runs one launch on the twin and a device, and judges it. */
#ifndef TWIN_DIFFCHECK_CHECK_H
#define TWIN_DIFFCHECK_CHECK_H

#include "diffcheck/check/deadlines.h"
#include "diffcheck/check/runner.h"
#include "diffcheck/check/verdict.h"

/* What is known of a buffer or image argument beyond its parameter. Zeroed, it adds nothing. */
typedef struct twin_arg_check {
    const twin_layout *layout;       /* its elements' type, in place of the parameter's */
    const twin_tolerance *tolerance; /* its own, which holds for integers too */
    bool whole_elements;             /* the host meant it as an array of `layout` */

    /* What `expected_size` bytes must hold afterwards, from the element `expected_first` on. */
    const void *expected;
    uint64_t expected_first, expected_size;
    const twin_tolerance *expected_tolerance; /* NULL: as between the two sides */
} twin_arg_check;

typedef struct twin_check_request {
    /* Its arguments are of the kinds that the signature has. A struct may have the wrong size,
     * which is a finding. With no local size, one is chosen for both sides. */
    const twin_launch *launch;

    /* The device as it sees this source, vendor macros included, and the kernel for that target. */
    const twin_profile *target;
    const twin_module *module;
    const twin_signature *signature;
    const twin_kernel_facts *facts;

    const twin_arg_check *args; /* one for each argument, or NULL */

    /* Where the caller has run the launch on the device already, what that left; else NULL. */
    const twin_outcome *observed;

    /* Unless NULL, why `observed` may not be the result of this launch alone. The device is then
     * blamed only if it is also wrong when the runner runs the launch. */
    const char *interference;

    /* The runner's twin is the user's own function, on whose word nobody is blamed. */
    bool hand_written;

    /* The device could not be asked for its macros, so it may have compiled other code. */
    bool macros_unknown;

    twin_check_options options;
} twin_check_request;

/* What the two sides left, for a caller that goes on with one or saves them. Either may not be
 * DONE. `device` is not run where the request has `observed`. */
typedef struct twin_check_outputs {
    twin_outcome twin, device;
    twin_decision decision;

    /* By memory, the bytes that are unset after the launch, as in twin_memory: NULL for one that
     * has none. The array itself is NULL if that is not known, because the kernel was not checked
     * to its end or has a fault: whatever it could write is then to be taken as set. */
    uint8_t **unset;
    size_t unset_count;
} twin_check_outputs;

/* With no device in the runner and none observed, the twin's variants are compared with each
 * other. `result` starts zeroed. `outputs` may be NULL. The caller releases both, whatever the
 * status. A crash, a hang, a failed build or a lack of memory is a result; the call itself fails
 * only for an impossible range (TWIN_ERR_ARGUMENT), or if the result could not be written. */
twin_status twin_check(twin_runner *runner, const twin_check_request *request, twin_result *result,
                       twin_check_outputs *outputs);

void twin_check_outputs_release(twin_check_outputs *outputs);

/* TWIN_ERR_UNSUPPORTED where the kernel needs a feature that the target lacks. */
twin_status twin_features_fit(const twin_kernel_facts *facts, const twin_profile *target);

/* TWIN_ERR_UNSUPPORTED where the call is beyond the target's features or limits, or the twin's;
 * TWIN_ERR_ARGUMENT for an impossible range. */
twin_status twin_call_fits(const twin_call *call, const twin_signature *signature,
                           const twin_kernel_facts *facts, const twin_profile *target);

#endif
