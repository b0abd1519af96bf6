/* Holds the twin and the device against the values that a case expects. */
#include "core/shape.h"
#include "diffcheck/check/stages/stages.h"

#include <string.h>

static bool is_equal(twin_check_state *check, size_t index, twin_named_outcome run,
                     twin_difference *out)
{
    const twin_arg_check *known = &check->request->args[index];
    const twin_arg *arg = &check->launch.call.args[index];
    twin_comparison comparison = twin_check_comparison(check, index);
    uint64_t skipped = known->expected_first * twin_layout_or_byte(comparison.layout)->size;
    const char *bytes = twin_outcome_bytes(run.outcome, &check->launch, arg->memory);
    comparison.reference = known->expected;
    comparison.reference_side = "expected";
    comparison.actual = bytes + arg->offset + skipped;
    comparison.actual_side = run.side;
    comparison.initial = (const char *)comparison.initial + skipped;
    comparison.first = known->expected_first;
    comparison.size = known->expected_size;
    if (known->expected_tolerance) {
        comparison.tolerance = *known->expected_tolerance;
        comparison.tolerates_integers = true;
    }
    return twin_compare(&comparison, check->result, out) != TWIN_OUTPUTS_DIFFERENT;
}

/* Whether the expected values, put in place of a run's own, are narrowly within the bounds. Then
 * they differ from that run only as two correct devices may. */
static bool are_allowed(twin_check_state *check, size_t index, const twin_outcome *outcome)
{
    const twin_launch *launch = &check->launch;
    const twin_arg_check *known = &check->request->args[index];
    const twin_arg *arg = &launch->call.args[index];
    twin_check_examine(check);
    twin_outcome patched;
    bool ready = twin_outcome_create(&patched, launch) == TWIN_OK;
    for (size_t i = 0; ready && i < launch->memory_count; i++) {
        ready = (i != arg->memory && !outcome->changed[i]) ||
                twin_outcome_set(&patched, launch, i, twin_outcome_bytes(outcome, launch, i));
    }
    twin_bounds_test test = {.kind = TWIN_BOUNDS_UNDECIDED};
    if (ready) {
        uint64_t step = twin_layout_or_byte(twin_check_comparison(check, index).layout)->size;
        memcpy((char *)patched.changed[arg->memory] + arg->offset + known->expected_first * step,
               known->expected, known->expected_size);
        test =
            twin_check_test_bounds(check, &check->exam, (twin_named_outcome){&patched, "expected"});
    }
    twin_outcome_release(&patched);
    return test.kind == TWIN_BOUNDS_ALLOWED && !test.total.vague;
}

static bool meets(twin_check_state *check, size_t index, twin_named_outcome run,
                  twin_difference *out)
{
    return is_equal(check, index, run, out) || (!check->request->args[index].expected_tolerance &&
                                                are_allowed(check, index, run.outcome));
}

static void report(twin_check_state *check, const twin_difference *difference)
{
    twin_finding finding = twin_check_describe_difference(check, difference);
    twin_result_add(check->result, &finding);
}

static bool check_twin(twin_check_state *check, size_t index)
{
    twin_difference difference;
    if (meets(check, index, (twin_named_outcome){check->twin, "twin"}, &difference)) {
        return true;
    }
    if (check->twin == &check->lanes && twin_check_use_plain(check) &&
        meets(check, index, (twin_named_outcome){check->twin, "twin"}, &difference)) {
        twin_result_note(check->result,
                         "the plain twin gives the expected `%s`, but lanes does not",
                         check->request->signature->params[index].name);
        return true;
    }
    report(check, &difference);
    return false;
}

static bool has_difference(const twin_result *result, const char *buffer)
{
    for (size_t i = 0; i < result->finding_count; i++) {
        const twin_difference *difference = result->findings[i].difference;
        if (difference && strcmp(difference->buffer, buffer) == 0) {
            return true;
        }
    }
    return false;
}

twin_status twin_stage_expected(twin_check_state *check)
{
    bool has_device = check->device && check->device->step == TWIN_STEP_DONE;
    for (size_t i = 0; check->request->args && i < check->launch.call.arg_count; i++) {
        if (!check->request->args[i].expected) {
            continue;
        }
        /* Where the twin is right, the device's difference from it has said everything. */
        bool said = check_twin(check, i) &&
                    has_difference(check->result, check->request->signature->params[i].name);
        twin_difference difference;
        if (has_device && !said &&
            !meets(check, i, (twin_named_outcome){check->device, "device"}, &difference)) {
            report(check, &difference);
        }
    }
    return TWIN_OK;
}
