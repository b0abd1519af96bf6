/* Holds what a run left against the bounds that the instrumented twin has worked out. */
#include "core/shape.h"
#include "diffcheck/check/stages/dispute.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Values that a suppressed fault reaches are the user's to answer for. */
static void add_up(const twin_check_state *check, twin_bounds_test *test, size_t memory,
                   const twin_judgement *part)
{
    twin_judgement *total = &test->total;
    uint64_t unchecked = check->result->suppressed ? 0 : part->differing_unchecked;
    if ((unchecked || part->differing_vague) && !total->differing_unchecked &&
        !total->differing_vague) {
        test->undecided_memory = memory;
        total->first_undecided = part->first_undecided;
    }
    total->vague += part->vague;
    total->differing += part->differing;
    total->differing_unchecked += unchecked;
    total->differing_vague += part->differing_vague;
    total->differing_far += unchecked || part->differing_vague ? part->differing_far : 0;
    total->missing += part->missing;
}

static uint64_t count_undecided(const twin_judgement *total)
{
    return total->differing_unchecked + total->differing_vague + total->unplaced_stores;
}

static void describe_sample(twin_result *result, const twin_examination *exam, const twin_arg *arg,
                            twin_sample *sample)
{
    twin_text text = {0};
    twin_inspection_describe(exam->inspection, arg->memory, arg->offset + sample->offset, &text);
    sample->allowed = text.length ? twin_result_format(result, "%s", text.data) : NULL;
    twin_text_release(&text);
}

static void describe_samples(twin_check_state *check, const twin_examination *exam,
                             struct twin_arg_difference *item)
{
    const twin_arg *arg = &check->launch.call.args[item->arg];
    for (size_t i = 0; i < item->difference.sample_count; i++) {
        describe_sample(check->result, exam, arg, &item->difference.samples[i]);
    }
    if (item->difference.worst.has_ulps) {
        describe_sample(check->result, exam, arg, &item->difference.worst);
    }
}

/* A device may store on a path that the twin did not take, so that many wrong values prove nothing.
 */
static void weigh(twin_bounds_test *test, const twin_judgement *judgement)
{
    uint64_t wrong =
        judgement->outside > judgement->missing ? judgement->outside : judgement->missing;
    if (judgement->unplaced_stores == 0 || wrong > judgement->unplaced_stores) {
        test->kind = TWIN_BOUNDS_OUTSIDE;
    } else {
        test->total.unplaced_stores += wrong;
    }
}

static void decide(twin_check_state *check, const twin_examination *exam,
                   twin_named_outcome nearest, twin_named_outcome actual,
                   const twin_judgement *judgements, twin_bounds_test *test)
{
    twin_agreement agreement = twin_check_compare(check, nearest, actual, &test->differences);
    for (size_t i = 0; i < test->differences.count; i++) {
        describe_samples(check, exam, &test->differences.items[i]);
    }
    for (size_t memory = 0; memory < check->launch.memory_count; memory++) {
        /* With a tolerance, a value that is missing may be one that is there, but rounded. */
        bool is_wrong = judgements[memory].missing && agreement == TWIN_OUTPUTS_IDENTICAL;
        for (size_t i = 0; i < test->differences.count; i++) {
            is_wrong |= check->launch.call.args[test->differences.items[i].arg].memory == memory;
        }
        add_up(check, test, memory, &judgements[memory]);
        if (is_wrong) {
            weigh(test, &judgements[memory]);
        }
    }
}

typedef struct judged_memory {
    const twin_check_state *check;
    size_t memory;
    const uint8_t *nearest, *undecided;
} judged_memory;

/* A value that the bounds reject stays OPEN here, since only decide() knows whether that is proof.
 */
static void rule_on_memory(void *context, twin_dispute *dispute)
{
    const judged_memory *judged = context;
    const twin_check_state *check = judged->check;
    const uint8_t *nearest = judged->nearest, *undecided = judged->undecided;
    size_t memory = judged->memory;
    const uint8_t *actual = twin_outcome_bytes(dispute->actual.outcome, &check->launch, memory);
    for (twin_disputed_value *value = dispute->values; value < dispute->values + dispute->count;
         value++) {
        unsigned size = twin_scalars[value->type].size;
        if (value->memory != memory ||
            memcmp(nearest + value->offset, actual + value->offset, size) != 0) {
            continue;
        }
        twin_allowance stored =
            twin_inspection_allowance(check->exam.inspection, memory, value->offset);
        bool is_open = false;
        for (uint64_t at = stored.offset; at < value->offset + size; at++) {
            is_open |= undecided[at] == TWIN_UNDECIDED_VAGUE ||
                       (undecided[at] && !check->result->suppressed);
        }
        if (!is_open) {
            /* Padding, for one, may hold anything, so no other method is to object to it. */
            bool is_free = stored.kind == TWIN_ALLOW_ANY;
            twin_dispute_rule(dispute, value, is_free ? TWIN_RULING_ACQUITTED : TWIN_RULING_BOUNDED,
                              TWIN_EVIDENCE_BOUND);
        }
    }
}

static twin_status judge_memory(const twin_check_state *check, const twin_examination *exam,
                                const twin_outcome *actual, size_t memory, twin_dispute *dispute,
                                twin_outcome *nearest, twin_judgement *out)
{
    const void *bytes = twin_outcome_bytes(actual, exam->launch, memory);
    void *room = twin_outcome_set(nearest, exam->launch, memory, bytes);
    uint8_t *undecided = dispute ? malloc(exam->launch->memories[memory].size + 1) : NULL;
    twin_status status =
        room && (undecided || !dispute)
            ? twin_inspection_judge(exam->inspection, memory, bytes, room, undecided, out)
            : twin_fail_memory();
    if (status == TWIN_OK && undecided) {
        twin_dispute_split(dispute, rule_on_memory,
                           &(judged_memory){check, memory, room, undecided});
    }
    free(undecided);
    if (status == TWIN_OK && !actual->changed[memory] && !out->outside) {
        free(room);
        nearest->changed[memory] = NULL;
    }
    return status;
}

static void convict(void *dispute, size_t memory, uint64_t offset, twin_scalar type)
{
    twin_dispute_rule_bytes(dispute, memory, offset, twin_scalars[type].size, TWIN_RULING_CONVICTED,
                            TWIN_EVIDENCE_BOUND);
}

static twin_status judge(twin_check_state *check, const twin_examination *exam,
                         twin_named_outcome actual, twin_dispute *dispute, twin_bounds_test *test)
{
    size_t count = check->launch.memory_count;
    twin_judgement *judgements = calloc(count + 1, sizeof *judgements);
    twin_outcome nearest = {0};
    twin_status status =
        judgements ? twin_outcome_create(&nearest, exam->launch) : twin_fail_memory();
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = judge_memory(check, exam, actual.outcome, i, dispute, &nearest, &judgements[i]);
    }
    if (status == TWIN_OK) {
        decide(check, exam, (twin_named_outcome){&nearest, "twin"}, actual, judgements, test);
    }
    if (status == TWIN_OK && dispute && test->kind == TWIN_BOUNDS_OUTSIDE) {
        twin_check_visit_differences(check, (twin_named_outcome){&nearest, "twin"}, actual, convict,
                                     dispute);
    }
    twin_outcome_release(&nearest);
    free(judgements);
    return status;
}

static twin_status work_out_bounds(twin_examination *exam, const twin_outcome *actual)
{
    return twin_examination_is_complete(exam)
               ? twin_examination_bound(exam, actual)
               : twin_fail(TWIN_ERR_UNSUPPORTED, "the kernel was not examined to its end");
}

static twin_bounds_test test_bounds(twin_check_state *check, twin_examination *exam,
                                    twin_status status, twin_named_outcome actual,
                                    twin_dispute *dispute)
{
    twin_bounds_test test = {TWIN_BOUNDS_ALLOWED, .status = status};
    if (test.status == TWIN_OK) {
        test.status = judge(check, exam, actual, dispute, &test);
    }
    if (test.status != TWIN_OK ||
        (test.kind == TWIN_BOUNDS_ALLOWED && count_undecided(&test.total))) {
        test.kind = TWIN_BOUNDS_UNDECIDED;
    }
    return test;
}

twin_bounds_test twin_check_test_bounds(twin_check_state *check, twin_examination *exam,
                                        twin_named_outcome actual)
{
    return test_bounds(check, exam, work_out_bounds(exam, actual.outcome), actual, NULL);
}

twin_bounds_test twin_dispute_open_with_bounds(twin_dispute *out, twin_check_state *check,
                                               twin_named_outcome reference,
                                               twin_named_outcome actual)
{
    twin_status status = work_out_bounds(&check->exam, actual.outcome);
    if (twin_dispute_open(out, check, reference, actual) != TWIN_OK) {
        status = TWIN_ERR_MEMORY;
    }
    twin_bounds_test test = test_bounds(check, &check->exam, status, actual, out);
    /* What a set lacks, or has too much of, need not be at a place where the two sides differ. */
    if (test.kind == TWIN_BOUNDS_ALLOWED) {
        twin_dispute_rule_all(out, TWIN_RULING_BOUNDED, TWIN_EVIDENCE_BOUND);
    } else if (test.kind == TWIN_BOUNDS_OUTSIDE && !out->ruled[TWIN_RULING_CONVICTED]) {
        twin_dispute_rule_all(out, TWIN_RULING_CONVICTED, TWIN_EVIDENCE_BOUND);
    } else if (test.kind == TWIN_BOUNDS_UNDECIDED &&
               (test.status != TWIN_OK || !out->ruled[TWIN_RULING_OPEN])) {
        for (size_t i = 0; i < out->count; i++) {
            twin_dispute_reopen(out, &out->values[i]);
        }
    }
    return test;
}

/* "`out[3]` may be: 0.5 to inf". */
static const char *describe_first(twin_check_state *check, const twin_bounds_test *test)
{
    const twin_call *call = &check->launch.call;
    uint64_t offset = test->total.first_undecided;
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        const twin_param *param = &check->request->signature->params[i];
        if (arg->kind == TWIN_PARAM_BUFFER && arg->memory == test->undecided_memory &&
            offset - arg->offset < arg->size) {
            twin_sample sample = {.offset = offset - arg->offset};
            describe_sample(check->result, &check->exam, arg, &sample);
            return twin_result_format(check->result, " (for `%s[%" PRIu64 "]`: %s)", param->name,
                                      sample.offset / twin_layout_or_byte(param->layout)->size,
                                      sample.allowed ? sample.allowed : "anything");
        }
    }
    return "";
}

void twin_check_record_undecided(twin_check_state *check, const twin_bounds_test *test)
{
    static const char unknown[] = "the outputs differ, and what is allowed was not worked out";
    const twin_inspect_report *report = check->exam.report;
    const twin_judgement *total = &test->total;
    if (test->status != TWIN_OK && report && report->bounds_stop) {
        twin_check_record_stop(check, report, report->bounds_stop, unknown);
    } else if (test->status != TWIN_OK) {
        twin_check_give_up(check, test->status, unknown);
    } else {
        uint64_t count = check->result->coverage.unchecked = count_undecided(total);
        twin_result_give_up(
            check->result, TWIN_GAP_LOOSE_BOUND,
            "%" PRIu64
            " value%s, and rounding or the order of atomics allows too much there to tell "
            "right from wrong%s. Check fewer iterations, or state a tolerance with --rtol, --atol "
            "or --ulps",
            count, count == 1 ? " differs" : "s differ",
            count > total->unplaced_stores ? describe_first(check, test) : "");
    }
}

void twin_dispute_record_open(const twin_dispute *dispute, twin_check_state *check,
                              const twin_bounds_test *test)
{
    twin_bounds_test open = {.status = test->status,
                             .total.differing_vague = dispute->ruled[TWIN_RULING_OPEN]};
    for (size_t i = dispute->count; i--;) {
        if (dispute->values[i].ruling == TWIN_RULING_OPEN) {
            open.undecided_memory = dispute->values[i].memory;
            open.total.first_undecided = dispute->values[i].offset;
        }
    }
    check->result->coverage.unchecked = open.total.differing_vague;
    twin_check_record_undecided(check, &open);
}
