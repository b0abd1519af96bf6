/* Holds what a run left against the bounds that the instrumented twin has worked out. */
#include "diffcheck/check/verdict/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_up(twin_judgement *total, const twin_judgement *part)
{
    total->written += part->written;
    total->bounded += part->bounded;
    total->vague += part->vague;
    total->unchecked += part->unchecked;
    total->shuffled += part->shuffled;
    total->differing += part->differing;
    total->differing_unchecked += part->differing_unchecked;
    total->differing_vague += part->differing_vague;
    total->outside += part->outside;
    total->missing += part->missing;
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

/* Weighs one memory that holds something which is not allowed. */
static void weigh(twin_ruling *ruling, const twin_judgement *judgement)
{
    uint64_t wrong =
        judgement->outside > judgement->missing ? judgement->outside : judgement->missing;
    if (judgement->strays == 0 || wrong > judgement->strays) {
        ruling->kind = TWIN_RULING_OUTSIDE;
    } else if (judgement->strays != UINT64_MAX) {
        ruling->total.strays += wrong;
    } else if (ruling->kind == TWIN_RULING_ALLOWED) {
        ruling->kind = TWIN_RULING_UNDECIDED;
        ruling->doubt = "rounding or the order of atomics may lead a device down a path that "
                        "the twin did not take, and nothing limits what it stores there";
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
        add_up(&ruling->total, &judgements[memory]);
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
    twin_status status = twin_view_is_complete(view)
                             ? twin_view_bound(view)
                             : twin_fail(TWIN_ERR_TIMEOUT, "the kernel was not checked to its end");
    status = status == TWIN_OK ? judge(inquiry, view, actual, &ruling) : status;
    if (status != TWIN_OK) {
        ruling.kind = TWIN_RULING_UNDECIDED;
        ruling.doubt = twin_result_format(
            inquiry->result, "what the specification allows is not known: %s", twin_last_error());
    }
    return ruling;
}

void twin_inquiry_note_freedom(twin_inquiry *inquiry, const twin_ruling *ruling)
{
    enum {
        TELLING_SHARE = 10 /* one value in so many */
    };
    twin_result *result = inquiry->result;
    const twin_judgement *total = &ruling->total;
    bool says_little = (total->unchecked + total->vague) * TELLING_SHARE > total->written;
    result->says_little |= says_little;
    if (says_little || total->differing_unchecked) {
        twin_result_note(result,
                         "%sof the %" PRIu64 " values that the kernel wrote, %" PRIu64
                         " may be anything (%" PRIu64 " of those differ), and %" PRIu64
                         " may be off by more than 1%%",
                         says_little ? "so much is allowed that this match says little: " : "",
                         total->written, total->unchecked, total->differing_unchecked,
                         total->vague);
    }
    if (total->strays) {
        twin_result_note(result,
                         "%" PRIu64 " values differ that are unchecked, as a device may store so "
                         "many on paths that the twin did not take",
                         total->strays);
    }
}
