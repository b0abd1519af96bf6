/* Holds what a run left against the bounds that the instrumented twin has worked out. */
#include "core/shape.h"
#include "diffcheck/check/verdict/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

/* Values that a suppressed fault reaches are the user's to answer for. */
static void add_up(const twin_inquiry *inquiry, twin_ruling *ruling, size_t memory,
                   const twin_judgement *part)
{
    twin_judgement *total = &ruling->total;
    uint64_t unchecked = inquiry->result->suppressed ? 0 : part->differing_unchecked;
    if ((unchecked || part->differing_vague) && !total->differing_unchecked &&
        !total->differing_vague) {
        ruling->undecided_memory = memory;
        total->first_undecided = part->first_undecided;
    }
    total->vague += part->vague;
    total->differing += part->differing;
    total->differing_unchecked += unchecked;
    total->differing_vague += part->differing_vague;
    total->missing += part->missing;
}

static uint64_t count_undecided(const twin_judgement *total)
{
    return total->differing_unchecked + total->differing_vague + total->unplaced_stores;
}

static void describe_sample(twin_result *result, const twin_view *view, const twin_arg *arg,
                            twin_sample *sample)
{
    twin_text text = {0};
    twin_inspection_describe(view->inspection, arg->memory, arg->offset + sample->offset, &text);
    sample->allowed = text.length ? twin_result_format(result, "%s", text.data) : NULL;
    twin_text_release(&text);
}

static void describe_samples(twin_inquiry *inquiry, const twin_view *view,
                             struct twin_arg_difference *item)
{
    const twin_arg *arg = &inquiry->launch.call.args[item->arg];
    for (size_t i = 0; i < item->difference.sample_count; i++) {
        describe_sample(inquiry->result, view, arg, &item->difference.samples[i]);
    }
    if (item->difference.worst.has_ulps) {
        describe_sample(inquiry->result, view, arg, &item->difference.worst);
    }
}

/* A device may store on a path that the twin did not take, so that many wrong values prove nothing.
 */
static void weigh(twin_ruling *ruling, const twin_judgement *judgement)
{
    uint64_t wrong =
        judgement->outside > judgement->missing ? judgement->outside : judgement->missing;
    if (judgement->unplaced_stores == 0 || wrong > judgement->unplaced_stores) {
        ruling->kind = TWIN_RULING_OUTSIDE;
    } else {
        ruling->total.unplaced_stores += wrong;
    }
}

static void decide(twin_inquiry *inquiry, const twin_view *view, twin_party nearest,
                   twin_party actual, const twin_judgement *judgements, twin_ruling *ruling)
{
    twin_agreement agreement = twin_inquiry_compare(inquiry, nearest, actual, &ruling->differences);
    for (size_t i = 0; i < ruling->differences.count; i++) {
        describe_samples(inquiry, view, &ruling->differences.items[i]);
    }
    for (size_t memory = 0; memory < inquiry->launch.memory_count; memory++) {
        /* With a tolerance, a value that is missing may be one that is there, but rounded. */
        bool is_wrong = judgements[memory].missing && agreement == TWIN_OUTPUTS_IDENTICAL;
        for (size_t i = 0; i < ruling->differences.count; i++) {
            is_wrong |=
                inquiry->launch.call.args[ruling->differences.items[i].arg].memory == memory;
        }
        add_up(inquiry, ruling, memory, &judgements[memory]);
        if (is_wrong) {
            weigh(ruling, &judgements[memory]);
        }
    }
}

static twin_status judge_memory(const twin_view *view, const twin_outcome *actual, size_t memory,
                                twin_outcome *nearest, twin_judgement *out)
{
    const void *bytes = twin_outcome_bytes(actual, view->launch, memory);
    void *room = twin_outcome_set(nearest, view->launch, memory, bytes);
    twin_status status = room ? twin_inspection_judge(view->inspection, memory, bytes, room, out)
                              : twin_fail_memory();
    if (status == TWIN_OK && !actual->changed[memory] && !out->outside) {
        free(room);
        nearest->changed[memory] = NULL;
    }
    return status;
}

static twin_status judge(twin_inquiry *inquiry, const twin_view *view, twin_party actual,
                         twin_ruling *ruling)
{
    size_t count = inquiry->launch.memory_count;
    twin_judgement *judgements = calloc(count + 1, sizeof *judgements);
    twin_outcome nearest = {0};
    twin_status status =
        judgements ? twin_outcome_create(&nearest, view->launch) : twin_fail_memory();
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = judge_memory(view, actual.outcome, i, &nearest, &judgements[i]);
    }
    if (status == TWIN_OK) {
        decide(inquiry, view, (twin_party){&nearest, "twin"}, actual, judgements, ruling);
    }
    twin_outcome_release(&nearest);
    free(judgements);
    return status;
}

twin_ruling twin_inquiry_rule(twin_inquiry *inquiry, twin_view *view, twin_party actual)
{
    twin_ruling ruling = {.kind = TWIN_RULING_ALLOWED};
    ruling.status = twin_view_is_complete(view)
                        ? twin_view_bound(view)
                        : twin_fail(TWIN_ERR_UNSUPPORTED, "the kernel was not examined to its end");
    if (ruling.status == TWIN_OK) {
        ruling.status = judge(inquiry, view, actual, &ruling);
    }
    if (ruling.status != TWIN_OK ||
        (ruling.kind == TWIN_RULING_ALLOWED && count_undecided(&ruling.total))) {
        ruling.kind = TWIN_RULING_UNDECIDED;
    }
    return ruling;
}

/* "`out[3]` may be: 0.5 to inf". */
static const char *describe_first(twin_inquiry *inquiry, const twin_ruling *ruling)
{
    const twin_call *call = &inquiry->launch.call;
    uint64_t offset = ruling->total.first_undecided;
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        const twin_param *param = &inquiry->request->signature->params[i];
        if (arg->kind == TWIN_PARAM_BUFFER && arg->memory == ruling->undecided_memory &&
            offset - arg->offset < arg->size) {
            twin_sample sample = {.offset = offset - arg->offset};
            describe_sample(inquiry->result, &inquiry->view, arg, &sample);
            return twin_result_format(inquiry->result, " (for `%s[%" PRIu64 "]`: %s)", param->name,
                                      sample.offset / twin_layout_or_byte(param->layout)->size,
                                      sample.allowed ? sample.allowed : "anything");
        }
    }
    return "";
}

void twin_inquiry_record_undecided(twin_inquiry *inquiry, const twin_ruling *ruling)
{
    static const char unknown[] = "the outputs differ, and what is allowed was not worked out";
    const twin_inspect_report *report = inquiry->view.report;
    const twin_judgement *total = &ruling->total;
    if (ruling->status != TWIN_OK && report && report->bounds_stop) {
        twin_inquiry_record_stop(inquiry, report, report->bounds_stop, unknown);
    } else if (ruling->status != TWIN_OK) {
        twin_inquiry_give_up(inquiry, ruling->status, unknown);
    } else {
        uint64_t count = inquiry->result->coverage.unchecked = count_undecided(total);
        twin_result_give_up(
            inquiry->result, TWIN_GAP_LOOSE_BOUND,
            "%" PRIu64
            " value%s, and rounding or the order of atomics allows too much there to tell "
            "right from wrong%s. Check fewer iterations, or state a tolerance with --rtol, --atol "
            "or --ulps",
            count, count == 1 ? " differs" : "s differ",
            count > total->unplaced_stores ? describe_first(inquiry, ruling) : "");
    }
}
