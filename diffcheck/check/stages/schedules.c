/* Holds output that depends on the order of atomics against what many schedules have in common. */
#include "emu/schedules/schedules.h"
#include "core/datum.h"
#include "core/os/machine.h"
#include "core/shape.h"
#include "diffcheck/check/stages/dispute.h"

#include <inttypes.h>
#include <math.h>

/* Operations. Less is spent on a result that the bounds allow, and that rounding explains. */
static const uint64_t BUDGET = UINT64_C(1) << 32;
static const uint64_t BUDGET_IF_BOUNDED = UINT64_C(1) << 29;

/* A float is suspect beyond so many ULPs, and so many times the length of a random walk. */
static const double SUSPECT_ULPS = 32, SUSPECT_WALKS = 2;

typedef struct visitor {
    twin_check_state *check;
    twin_dispute *dispute;
    twin_schedules_report report;
} visitor;

static void rule(void *context, twin_cell cell)
{
    static const twin_ruling rulings[] = {[TWIN_SCHEDULES_CONSISTENT] = TWIN_RULING_PLAUSIBLE,
                                          [TWIN_SCHEDULES_BROKEN] = TWIN_RULING_IMPLAUSIBLE,
                                          [TWIN_SCHEDULES_WITNESS] = TWIN_RULING_ACQUITTED};
    const visitor *self = context;
    const twin_arg *arg = &self->check->launch.call.args[cell.arg];
    twin_schedules_answer answer = self->report.answer;
    twin_dispute_rule_bytes(self->dispute, arg->memory, arg->offset + cell.offset,
                            twin_scalars[cell.type].size, rulings[answer],
                            answer == TWIN_SCHEDULES_WITNESS ? TWIN_EVIDENCE_WITNESS
                                                             : TWIN_EVIDENCE_SCHEDULES);
}

/* "`hits[3].id` = 7" */
static const char *describe_cell(twin_check_state *check, twin_cell cell, uint64_t bits)
{
    const twin_param *param = &check->request->signature->params[cell.arg];
    const twin_layout *layout = twin_layout_or_byte(param->layout);
    twin_text path = {0};
    twin_layout_path(layout, cell.offset % layout->size, cell.type, &path);
    char value[TWIN_DATUM_TEXT_BYTES];
    twin_datum datum = twin_datum_load(cell.type, &bits);
    twin_datum_format(&datum, cell.type, value);
    const char *text =
        twin_result_format(check->result, "`%s[%" PRIu64 "]%s` = %s", param->name,
                           cell.offset / layout->size, twin_text_string(&path), value);
    twin_text_release(&path);
    return text;
}

static void explain(const visitor *self)
{
    static const char *const invariants[] = {
        [TWIN_INVARIANT_VALUE] = "what an element may hold",
        [TWIN_INVARIANT_MULTISET] = "which values a buffer holds, and how often",
        [TWIN_INVARIANT_RANK] = "a buffer's values once they are sorted",
        [TWIN_INVARIANT_RECORD] = "which values go together in a record",
        [TWIN_INVARIANT_ROW] = "which row goes with a value",
        [TWIN_INVARIANT_NEIGHBOUR] = "which value follows which",
        [TWIN_INVARIANT_PREFIX] = "which values come before an element",
        [TWIN_INVARIANT_GATHER] = "what an index leads to",
        [TWIN_INVARIANT_LINKED] = "which elements the links join",
        [TWIN_INVARIANT_LIST] = "which list an index leads to",
        [TWIN_INVARIANT_TOTAL] = "a total, or how two totals are related",
        [TWIN_INVARIANT_RANGE] = "the range of an element",
        [TWIN_INVARIANT_ORDER] = "having an order of stores that a search finds"};
    twin_check_state *check = self->check;
    const twin_broken_invariant *broken = &self->report.broken;
    const char *fact = describe_cell(check, broken->cells[0], broken->bits[0]);
    if (broken->cell_count > 1) {
        fact = twin_result_format(check->result, "%s with %s", fact,
                                  describe_cell(check, broken->cells[1], broken->bits[1]));
    }
    twin_dispute_explain(
        self->dispute, check->result,
        twin_result_format(check->result,
                           "%zu schedules agree on %s, and the %s does not: it %s %s",
                           self->report.count, invariants[broken->kind], self->dispute->actual.side,
                           broken->is_missing ? "lacks the twin's" : "has", fact));
}

/* The bound of a sum of n terms is about n ULPs wide, which has room for lost terms. Real orders
 * differ as a random walk does, by about the root of that. */
static bool is_suspect(const twin_check_state *check, const twin_dispute *dispute,
                       const twin_disputed_value *value)
{
    const twin_scalar_info *type = &twin_scalars[value->type];
    if (value->ruling != TWIN_RULING_BOUNDED || !type->is_float) {
        return false;
    }
    twin_allowance allowed =
        twin_inspection_allowance(check->exam.inspection, value->memory, value->offset);
    if (allowed.kind != TWIN_ALLOW_RANGE || allowed.size != type->size) {
        return false;
    }
    double low = twin_datum_load(value->type, &allowed.low).real;
    double high = twin_datum_load(value->type, &allowed.high).real;
    double ulp = twin_scalar_epsilon(value->type) * fmax(fabs(low), fabs(high));
    return fabs(twin_disputed_number(check, dispute->actual, value) -
                twin_disputed_number(check, dispute->reference, value)) >
           fmax(SUSPECT_ULPS * ulp, SUSPECT_WALKS * sqrt(high - low) * sqrt(ulp));
}

static bool has_suspect(const twin_check_state *check, const twin_dispute *dispute)
{
    for (size_t i = 0; i < dispute->count; i++) {
        if (is_suspect(check, dispute, &dispute->values[i])) {
            return true;
        }
    }
    return false;
}

static void reopen_suspects(const twin_check_state *check, twin_dispute *dispute)
{
    for (size_t i = 0; i < dispute->count; i++) {
        if (is_suspect(check, dispute, &dispute->values[i])) {
            twin_dispute_reopen(dispute, &dispute->values[i]);
        }
    }
}

void twin_method_schedules(twin_check_state *check, twin_dispute *dispute)
{
    const twin_examination *exam = &check->exam;
    const twin_launch *launch = &check->launch;
    twin_ruling so_far = twin_dispute_outcome(dispute, NULL);
    if (!exam->report->order_dependent || so_far > TWIN_RULING_BOUNDED) {
        return;
    }
    twin_arena *arena = &check->result->arena;
    twin_tolerance *tolerances = TWIN_NEW_ARRAY(arena, twin_tolerance, launch->call.arg_count);
    const uint8_t **actual = TWIN_NEW_ARRAY(arena, const uint8_t *, launch->memory_count);
    if (!tolerances || !actual) {
        check->result->failed = true;
        return;
    }
    for (size_t i = 0; i < launch->call.arg_count; i++) {
        if (twin_arg_has_memory(&launch->call.args[i])) {
            tolerances[i] = twin_check_comparison(check, i).tolerance;
        }
    }
    for (size_t i = 0; i < launch->memory_count; i++) {
        actual[i] = twin_outcome_bytes(dispute->actual.outcome, launch, i);
    }
    visitor self = {check, .dispute = dispute};
    twin_schedules_request request = {
        exam->module,
        launch,
        tolerances,
        actual,
        exam->report->operations,
        so_far == TWIN_RULING_BOUNDED && !has_suspect(check, dispute) ? BUDGET_IF_BOUNDED : BUDGET,
        twin_clock_deadline(exam->options.seconds),
        rule,
        &self};
    twin_status status = twin_schedules_judge(&request, &self.report);
    if (self.report.has_fault) {
        twin_result_note(check->result,
                         "in another order of its atomics, the kernel goes out of bounds");
    }
    if (status != TWIN_OK || self.report.answer == TWIN_SCHEDULES_UNKNOWN) {
        reopen_suspects(check, dispute);
    }
    if (status != TWIN_OK || self.report.answer != TWIN_SCHEDULES_BROKEN) {
        return;
    }
    explain(&self);
    /* What breaks an invariant may be just what the twin has in that place. */
    const twin_arg *arg = &launch->call.args[self.report.broken.cells[0].arg];
    if (!dispute->ruled[TWIN_RULING_IMPLAUSIBLE]) {
        twin_dispute_rule_bytes(dispute, arg->memory, arg->offset, arg->size,
                                TWIN_RULING_IMPLAUSIBLE, TWIN_EVIDENCE_SCHEDULES);
    }
    if (!dispute->ruled[TWIN_RULING_IMPLAUSIBLE]) {
        twin_dispute_rule_all(dispute, TWIN_RULING_IMPLAUSIBLE, TWIN_EVIDENCE_SCHEDULES);
    }
}
