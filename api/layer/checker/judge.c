/* Judges a launch that the device has run, as cheaply as it can: by its bits, by a look at the
 * kernel where that is affordable, and by twin_check() where either finds something new. */
#include "api/layer/checker/checker.h"
#include "core/os.h"
#include "core/shape.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

/* For a kernel that has been found faulty before, and whose results now differ. */
static const double recheck_seconds = 2;

/* A look that got less than this, on a busy machine, is worth taking again in the next run. */
static const double least_share_of_core = 0.25;

/* What the instrumented twin made of a launch in the time that it had. */
typedef struct look {
    twin_inspection *inspection; /* NULL if there was none */
    bool is_complete;
    uint64_t faults; /* their hash; 0 for none */
} look;

static uint64_t hash_faults(const twin_inspect_report *report)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < report->fault_count; i++) {
        const twin_fault *fault = &report->faults[i];
        const uint32_t traits[] = {fault->kind, fault->sites[0].place.line,
                                   fault->sites[0].place.column};
        sum += XXH3_64bits(traits, sizeof traits);
    }
    return sum;
}

static look take_look(twin_hearing *self, double seconds)
{
    look seen = {0};
    const twin_inspect_options options = {.seconds = isinf(seconds) ? 0 : seconds};
    double start = twin_clock_now();
    clock_t work = clock();
    if (twin_inspection_create(&seen.inspection, self->request.module, &self->launch, &options) !=
        TWIN_OK) {
        return (look){0};
    }
    const twin_inspect_report *report = twin_inspection_report(seen.inspection);
    seen.is_complete = report->complete;
    seen.faults = hash_faults(report);
    double spent = twin_clock_now() - start;
    bool was_starved = (double)(clock() - work) < least_share_of_core * spent * CLOCKS_PER_SEC;
    bool is_final = !seen.faults && (seen.is_complete || !was_starved);
    for (size_t i = 0; seen.is_complete && i < self->launch.memory_count; i++) {
        is_final &= !twin_inspection_unset(seen.inspection, i);
    }
    twin_hearing_charge(self, spent,
                        (double)(report->groups_run + 1) / (double)(report->groups + 1), is_final);
    return seen;
}

static void settle_unset(twin_hearing *self, size_t memory, const uint8_t *unset)
{
    if (self->launch.memories[memory].unset) {
        twin_unset_put(self->checker, &self->flight->snapshots[memory], unset);
        self->is_settled[memory] = true;
    }
}

static bool is_input(const twin_hearing *self, size_t memory)
{
    const twin_call *call = &self->launch.call;
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_param *param = &self->request.signature->params[i];
        if (call->args[i].memory == memory && !param->is_const &&
            param->space != TWIN_SPACE_CONSTANT && param->access != TWIN_ACCESS_READ) {
            return false;
        }
    }
    const twin_memory *before = &self->launch.memories[memory];
    return memcmp(before->bytes, self->after[memory], before->size) == 0;
}

/* What a kernel that was not followed to its end may have written counts as set. */
static void keep_inputs_unset(twin_hearing *self)
{
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        self->is_settled[i] |= self->launch.memories[i].unset && is_input(self, i);
    }
}

static uint64_t count_elements(const twin_hearing *self)
{
    uint64_t count = 0;
    for (size_t i = 0; i < self->launch.call.arg_count; i++) {
        const twin_arg *arg = &self->launch.call.args[i];
        if (arg->kind == TWIN_PARAM_IMAGE) {
            count += arg->image.width * arg->image.height * arg->image.depth * arg->image.layers;
        } else if (arg->kind == TWIN_PARAM_BUFFER) {
            count +=
                arg->size / twin_layout_or_byte(self->request.signature->params[i].layout)->size;
        }
    }
    return count;
}

static bool agrees(const twin_hearing *self)
{
    for (size_t i = 0; self->twin && i < self->launch.memory_count; i++) {
        if (memcmp(self->twin[i], self->after[i], self->launch.memories[i].size) != 0) {
            return false;
        }
    }
    return self->twin != NULL;
}

/* A device is not blamed for what may be another command's work, or another grouping's. */
static void try_alone(twin_hearing *self, bool quick)
{
    twin_hearing_check(self, NULL, quick);
    if (!twin_result_is_failure(&self->result)) {
        bool is_right = self->result.verdict == TWIN_VERDICT_MATCH;
        self->result.finding_count = 0;
        self->result.agreement = TWIN_OUTPUTS_UNKNOWN;
        twin_result_skip(&self->result, "its results differ from the twin's, but %s; %s",
                         self->doubt,
                         is_right ? "run again by itself, it is right"
                                  : "and it could not be run again by itself");
    }
}

static void check_in_full(twin_hearing *self, bool quick)
{
    const twin_outcome observed = {
        .step = TWIN_STEP_DONE, .changed = self->after, .memory_count = self->launch.memory_count};
    twin_hearing_check(self, &observed, quick);
    for (size_t i = 0; i < self->outputs.unset_count; i++) {
        settle_unset(self, i, self->outputs.unset[i]);
    }
    if (self->doubt && twin_policy_reason(&self->result) == TWIN_REASON_WRONG_RESULT) {
        try_alone(self, quick);
    }
}

/* Whether the look's faults have had their verdict before, which the result then takes. Suppressed
 * faults lead to a match, and that says nothing of a difference. */
static bool is_old_news(twin_hearing *self, const look *seen, bool is_same)
{
    const twin_verdict *verdict =
        seen->faults ? twin_map_get(&self->kernel->faults, &seen->faults, sizeof seen->faults)
                     : NULL;
    if (!verdict || (*verdict == TWIN_VERDICT_MATCH && !is_same)) {
        return false;
    }
    self->result.verdict = *verdict;
    return true;
}

static void remember_faults(twin_hearing *self, const look *seen)
{
    twin_arena *arena = &self->checker->arena;
    bool is_faulty = twin_policy_reason(&self->result) == TWIN_REASON_KERNEL_FAULT;
    self->kernel->is_faulty |= is_faulty;
    if (seen->faults && (is_faulty || self->result.verdict == TWIN_VERDICT_MATCH)) {
        *twin_map_slot(&self->kernel->faults, arena, &seen->faults, sizeof seen->faults) =
            twin_arena_copy(arena, &self->result.verdict, sizeof self->result.verdict);
    }
}

static void accept(twin_hearing *self, const look *seen, twin_agreement agreement)
{
    self->result.agreement = agreement;
    self->result.compared = count_elements(self);
    self->result.examined = seen->is_complete;
    self->result.glanced = seen->inspection && !seen->is_complete;
    bool knows_stores = seen->is_complete && !seen->faults && agreement == TWIN_OUTPUTS_IDENTICAL;
    for (size_t i = 0; knows_stores && i < self->launch.memory_count; i++) {
        settle_unset(self, i, twin_inspection_unset(seen->inspection, i));
    }
}

static void judge_same(twin_hearing *self, double allowance)
{
    look seen = allowance > 0 ? take_look(self, allowance) : (look){0};
    /* twin_check() also tries other widths of address, and probes the layout of structs. */
    bool is_first = seen.is_complete && self->kernel->launches == 1 &&
                    self->kernel->seconds_per_item * twin_hearing_items(self) < TWIN_CHEAP_SECONDS;
    if (is_old_news(self, &seen, true) || (!seen.faults && !is_first)) {
        accept(self, &seen, TWIN_OUTPUTS_IDENTICAL);
    } else {
        check_in_full(self, false);
        remember_faults(self, &seen);
    }
    twin_inspection_destroy(seen.inspection);
}

static void judge_different(twin_hearing *self, double allowance)
{
    twin_checked_kernel *kernel = self->kernel;
    look seen = kernel->is_faulty ? take_look(self, fmax(allowance, recheck_seconds)) : (look){0};
    const twin_gaps gaps = twin_hearing_gaps(self);
    if (is_old_news(self, &seen, false)) {
        accept(self, &seen, TWIN_OUTPUTS_DIFFERENT);
    } else if (!seen.faults && twin_hearing_has_precedent(self, &gaps)) {
        seen = allowance > 0 && !seen.inspection ? take_look(self, allowance) : seen;
        if (seen.faults && !is_old_news(self, &seen, true)) {
            check_in_full(self, false);
            remember_faults(self, &seen);
        } else {
            accept(self, &seen, TWIN_OUTPUTS_CLOSE);
            self->result.tolerated = 1;
        }
    } else {
        double start = twin_clock_now();
        check_in_full(self, allowance == 0);
        remember_faults(self, &seen);
        if (self->result.verdict == TWIN_VERDICT_MATCH && self->result.examined) {
            twin_hearing_set_precedent(self, &gaps, twin_clock_now() - start);
        }
    }
    twin_inspection_destroy(seen.inspection);
}

/* The compiled twin trusts its arguments, and knows nothing of what the user has declared. */
static bool can_rehearse(const twin_hearing *self)
{
    const twin_check_request *request = &self->request;
    for (size_t i = 0; i < self->launch.call.arg_count; i++) {
        const twin_arg *arg = &self->launch.call.args[i];
        if (arg->kind == TWIN_PARAM_VALUE &&
            arg->size != request->signature->params[i].layout->size) {
            return false;
        }
    }
    return !self->kernel->defeats_rehearsal &&
           !(request->options.assumed.sub_group_size && request->facts->uses_sub_groups);
}

void twin_hearing_judge(twin_hearing *self)
{
    const twin_check_request *request = &self->request;
    if (self->kernel->program->is_foreign) {
        twin_result_skip(&self->result, "the twin cannot take the source as the device sees it");
        return;
    }
    if (twin_call_fits(&self->launch.call, request->signature, request->facts, request->target) !=
        TWIN_OK) {
        twin_result_skip(&self->result, "%s", twin_last_error());
        return;
    }
    if (can_rehearse(self) && twin_hearing_rehearse(self, false) != TWIN_OK) {
        self->kernel->defeats_rehearsal = true;
    }
    double allowance = twin_hearing_allowance(self);
    if (agrees(self)) {
        judge_same(self, allowance);
    } else {
        judge_different(self, allowance);
    }
    keep_inputs_unset(self);
}
