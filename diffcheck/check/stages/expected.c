/* Holds the twin and the device against the values that a case expects. */
#include "core/shape.h"
#include "diffcheck/check/verdict/verdict.h"

#include <string.h>

static bool is_equal(twin_inquiry *inquiry, size_t index, twin_party party, twin_difference *out)
{
    const twin_arg_check *check = &inquiry->request->args[index];
    const twin_arg *arg = &inquiry->launch.call.args[index];
    twin_comparison comparison = twin_inquiry_comparison(inquiry, index);
    uint64_t skipped = check->expected_first * twin_layout_or_byte(comparison.layout)->size;
    const char *bytes = twin_outcome_bytes(party.outcome, &inquiry->launch, arg->memory);
    comparison.reference = check->expected;
    comparison.reference_side = "expected";
    comparison.actual = bytes + arg->offset + skipped;
    comparison.actual_side = party.side;
    comparison.initial = (const char *)comparison.initial + skipped;
    comparison.first = check->expected_first;
    comparison.size = check->expected_size;
    if (check->expected_tolerance) {
        comparison.tolerance = *check->expected_tolerance;
        comparison.tolerates_integers = true;
    }
    return twin_compare(&comparison, inquiry->result, out) != TWIN_OUTPUTS_DIFFERENT;
}

/* Whether the expected values, put in place of a run's own, are narrowly within the bounds. Then
 * they differ from that run only as two correct devices may. */
static bool are_allowed(twin_inquiry *inquiry, size_t index, const twin_outcome *outcome)
{
    const twin_launch *launch = &inquiry->launch;
    const twin_arg_check *check = &inquiry->request->args[index];
    const twin_arg *arg = &launch->call.args[index];
    twin_inquiry_examine(inquiry);
    twin_outcome patched;
    bool ready = twin_outcome_create(&patched, launch) == TWIN_OK;
    for (size_t i = 0; ready && i < launch->memory_count; i++) {
        ready = (i != arg->memory && !outcome->changed[i]) ||
                twin_outcome_set(&patched, launch, i, twin_outcome_bytes(outcome, launch, i));
    }
    twin_ruling ruling = {.kind = TWIN_RULING_UNDECIDED};
    if (ready) {
        uint64_t step = twin_layout_or_byte(twin_inquiry_comparison(inquiry, index).layout)->size;
        memcpy((char *)patched.changed[arg->memory] + arg->offset + check->expected_first * step,
               check->expected, check->expected_size);
        ruling = twin_inquiry_rule(inquiry, &inquiry->view, (twin_party){&patched, "expected"});
    }
    twin_outcome_release(&patched);
    return ruling.kind == TWIN_RULING_ALLOWED && !ruling.total.vague;
}

static bool meets(twin_inquiry *inquiry, size_t index, twin_party party, twin_difference *out)
{
    return is_equal(inquiry, index, party, out) ||
           (!inquiry->request->args[index].expected_tolerance &&
            are_allowed(inquiry, index, party.outcome));
}

static void report(twin_inquiry *inquiry, const twin_difference *difference)
{
    twin_finding finding = twin_inquiry_describe_difference(inquiry, difference);
    twin_result_add(inquiry->result, &finding);
}

static bool check_twin(twin_inquiry *inquiry, size_t index)
{
    twin_difference difference;
    if (meets(inquiry, index, (twin_party){inquiry->twin, "twin"}, &difference)) {
        return true;
    }
    if (inquiry->twin == &inquiry->lanes && twin_inquiry_use_plain(inquiry) &&
        meets(inquiry, index, (twin_party){inquiry->twin, "twin"}, &difference)) {
        twin_result_note(inquiry->result,
                         "the plain twin gives the expected `%s`, but lanes does not",
                         inquiry->request->signature->params[index].name);
        return true;
    }
    report(inquiry, &difference);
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

twin_status twin_stage_expected(twin_inquiry *inquiry)
{
    bool has_device = inquiry->device && inquiry->device->step == TWIN_STEP_DONE;
    for (size_t i = 0; inquiry->request->args && i < inquiry->launch.call.arg_count; i++) {
        if (!inquiry->request->args[i].expected) {
            continue;
        }
        /* Where the twin is right, the device's difference from it has said everything. */
        bool said = check_twin(inquiry, i) &&
                    has_difference(inquiry->result, inquiry->request->signature->params[i].name);
        twin_difference difference;
        if (has_device && !said &&
            !meets(inquiry, i, (twin_party){inquiry->device, "device"}, &difference)) {
            report(inquiry, &difference);
        }
    }
    return TWIN_OK;
}
