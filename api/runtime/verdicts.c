/* Verdicts on launches whose results differ. The application already has its results, so a judge
 * works beside it, and what that finds goes to the counts, the trust and the callback. */
#include "api/runtime/runtime.h"

#include "core/os/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_PENDING = 32,
    PENDING_BYTES = 64 << 20, /* of launches beyond the first */
    MEMORY_SHARE = 16,        /* the first may take this part of the machine's memory */
    REST = 9                  /* times its own length, after a verdict that nothing waits for */
};

static const double poll_seconds = 1e-3;

/* What a verdict counts as at least, since a judge that fails does not tell its time. */
static const double least_seconds = 0.1;

bool twin_context_can_judge(const twin_context *context, const twin_trust_entry *trust,
                            const twin_launch *launch)
{
    if (trust->record.sampling.awaits_verdict || twin_clock_now() < trust->next_judgement) {
        return false;
    }
    uint64_t bytes = twin_judge_process_bytes(launch);
    if (!context->pending) {
        return bytes <= PENDING_BYTES || bytes <= twin_machine_memory() / MEMORY_SHARE;
    }
    size_t count = 1;
    for (const twin_pending_verdict *each = context->pending->next; each; each = each->next) {
        bytes += each->bytes;
        count++;
    }
    return count < MOST_PENDING && bytes <= PENDING_BYTES;
}

void twin_context_repair(twin_context *context, const twin_trust_entry *trust)
{
    uint64_t launches = context->journal.launches;
    if (!trust->record.sampling.has_run || !context->stranded) {
        return;
    }
    if (twin_context_recover(context) == TWIN_OK) {
        twin_error_set("%s has run unverified, so the twin ran the last %" PRIu64 " launches again",
                       trust->record.kernel, launches);
    }
    twin_cause cause = {0};
    twin_cause_set(&cause, TWIN_REASON_UNVERIFIED, twin_last_error());
    twin_context_notify(context, (twin_fallback){.reason = cause.reason,
                                                 .message = twin_text_string(&cause.message)});
    twin_text_release(&cause.message);
}

/* A judge that failed leaves a result with a gap. Gives the reason for the application. */
static twin_reason learn(twin_context *context, const twin_difference_note *note,
                         twin_status status, double seconds, twin_run_record *record)
{
    twin_trust_entry *trust = note->trust;
    twin_result *result = &record->result;
    if (status != TWIN_OK) {
        result->agreement = TWIN_OUTPUTS_DIFFERENT;
        twin_result_give_up(result, twin_gap_of(status),
                            "the results differ, and were not judged: %s", twin_last_error());
    }
    twin_verification check = twin_result_verification(result, seconds);
    check.bits_differ = true; /* if only in padding, or in the payload of a NaN */
    /* Statistical evidence acquits no launch. It is enough for the trust of `sample`, which is
     * itself statistical, and it is nothing to tell the application. */
    const twin_reason reason = check.reason;
    check.reason = check.verdict == TWIN_VERDICT_MATCH ? TWIN_REASON_NONE : reason;
    twin_trust_learn(trust, note->class, &note->taken, &check);
    bool earns_trust =
        !check.reason && (context->settings.policy == TWIN_POLICY_SAMPLE
                              ? note->kept == TWIN_MODE_HOST
                              : trust->record.sampling.passes < context->settings.verify_first);
    trust->next_judgement =
        twin_clock_now() + (earns_trust ? 0 : REST * fmax(seconds, least_seconds));
    if (check.reason == TWIN_REASON_WRONG_RESULT) {
        twin_context_repair(context, trust);
    }

    twin_counts *counts = &context->counts;
    uint64_t *from = note->kept == TWIN_MODE_HOST ? &counts->unjudged : &counts->unverified;
    if (!reason || (reason != TWIN_REASON_UNVERIFIED && note->kept == TWIN_MODE_HOST)) {
        --*from;
        ++*(reason ? &counts->fallen_back : &counts->verified);
    }
    if (twin_run_publish(record) != TWIN_OK) {
        record->run.verdict = TWIN_VERDICT_INCONCLUSIVE;
    }
    return check.reason;
}

static twin_status judge_create(twin_judge_process **out, const twin_program *program,
                                const twin_check_request *request, bool is_urgent)
{
    const twin_device_slot *slot = &program->context->device;
    return twin_judge_process_create(
        out, request,
        &(twin_judge_process_options){program->key, slot->entry, slot->simulation, is_urgent});
}

void twin_context_judge(twin_context *context, const twin_program *program, twin_runner *runner,
                        const twin_check_request *request, const twin_difference_note *note,
                        twin_run_record *record, twin_cause *cause)
{
    const double start = twin_clock_now();
    twin_judge_process *judge = NULL;
    twin_status status = runner ? twin_check(runner, request, &record->result, NULL)
                                : judge_create(&judge, program, request, true);
    if (judge) {
        twin_judge_process_await(judge, &context->device.worker, INFINITY, &status,
                                 &record->result);
        twin_judge_process_destroy(judge);
    }
    twin_reason reason = learn(context, note, status, twin_clock_now() - start, record);
    if (reason) {
        twin_cause_describe(cause, reason, &record->result);
    }
}

twin_status twin_context_defer_verdict(twin_context *context, const twin_program *program,
                                       const twin_check_request *request,
                                       const twin_difference_note *note)
{
    twin_pending_verdict *pending = malloc(sizeof *pending);
    if (!pending) {
        return twin_fail_memory();
    }
    *pending =
        (twin_pending_verdict){.note = *note, .bytes = twin_judge_process_bytes(request->launch)};
    /* Under `sample`, the twin runs the kernel until the verdict has come. */
    bool is_urgent = context->settings.policy == TWIN_POLICY_SAMPLE && note->kept == TWIN_MODE_HOST;
    twin_status status = judge_create(&pending->judge, program, request, is_urgent);
    if (status != TWIN_OK) {
        free(pending);
        return status;
    }
    twin_pending_verdict **last = &context->pending;
    while (*last) {
        last = &(*last)->next;
    }
    *last = pending;
    note->trust->record.sampling.awaits_verdict = true;
    context->next_poll = 0;
    return TWIN_OK;
}

static void tell(const twin_context *context, const twin_difference_note *note, twin_reason reason,
                 twin_run_record *record)
{
    twin_cause cause = {0};
    twin_cause_describe(&cause, reason, &record->result);
    record->run.kept = note->kept;
    record->run.fallback = reason;
    record->run.printed = "";
    twin_context_notify(context, (twin_fallback){.reason = reason,
                                                 .kept = note->kept,
                                                 .kernel = note->trust->record.kernel,
                                                 .message = twin_text_string(&cause.message),
                                                 .repeats = note->trust->adverse_verdicts++,
                                                 .run = &record->run});
    twin_text_release(&cause.message);
}

static void first_remove(twin_context *context)
{
    twin_pending_verdict *pending = context->pending;
    context->pending = pending->next;
    pending->note.trust->record.sampling.awaits_verdict = false;
    twin_judge_process_destroy(pending->judge);
    free(pending);
}

void twin_context_collect_verdicts(twin_context *context, double seconds)
{
    const double now = context->pending ? twin_clock_now() : 0;
    if (seconds == 0 && now < context->next_poll) {
        return;
    }
    context->next_poll = now + poll_seconds;
    for (twin_pending_verdict *pending; (pending = context->pending);) {
        twin_run_record record = {0};
        twin_status status = TWIN_OK;
        if (!twin_judge_process_await(pending->judge, &context->device.worker, now + seconds,
                                      &status, &record.result)) {
            return;
        }
        const twin_difference_note *note = &pending->note;
        twin_reason reason =
            learn(context, note, status, twin_judge_process_seconds(pending->judge), &record);
        if (reason) {
            tell(context, note, reason, &record);
        }
        twin_run_release(&record);
        first_remove(context);
    }
}

void twin_context_abandon_verdicts(twin_context *context)
{
    while (context->pending) {
        twin_run_record record = {.result.agreement = TWIN_OUTPUTS_DIFFERENT};
        twin_result_give_up(&record.result, TWIN_GAP_UNFINISHED,
                            "the results differ, and the context ended before their verdict");
        if (twin_run_publish(&record) == TWIN_OK) {
            tell(context, &context->pending->note, TWIN_REASON_UNVERIFIED, &record);
        }
        twin_run_release(&record);
        first_remove(context);
    }
}
