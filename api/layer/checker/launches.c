/* The launches that the layer has announced: what becomes of each, whether or not it ends. */
#include "api/layer/checker/checker.h"
#include "core/os/channel.h"
#include "core/os/machine.h"
#include "opencl/loader.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static twin_launch_check begin(twin_checker *checker, twin_pending_launch *pending)
{
    twin_launch_check self = {checker, pending, .arena.escape = checker->arena.escape};
    self.is_unset_updated = TWIN_NEW_ARRAY(&self.arena, bool, pending->snapshot_count + 1);
    twin_unset_advance_to(checker, pending);
    return self;
}

/* Tells the layer, and frees the launch. */
static void end(twin_launch_check *self)
{
    twin_checker *checker = self->checker;
    twin_pending_launch *pending = self->pending;
    if (!pending->is_unordered) {
        for (size_t i = 0; i < pending->snapshot_count; i++) {
            if (!self->is_unset_updated[i]) {
                twin_unset_put(checker, &pending->snapshots[i], NULL);
            }
        }
        twin_unset_advance_past(checker);
    }
    if (pending->is_done) {
        twin_text body = {0};
        twin_wire_put_bytes(&body, &pending->notice.number, sizeof pending->notice.number);
        twin_message_put(&checker->outbox, TWIN_MESSAGE_FINISHED, &body);
    }
    twin_launch_check_release(self);
    twin_pending_launch **link = &checker->pending;
    while (*link != pending) {
        link = &(*link)->next;
    }
    *link = pending->next;
    free(pending->message);
    free(pending);
}

void twin_checker_add_launch(twin_checker *checker, char *message)
{
    twin_pending_launch *pending = calloc(1, sizeof *pending);
    if (!pending) {
        twin_arena_escape(&checker->arena, twin_fail_memory());
    }
    pending->message = message;
    pending->notice = *(const twin_launch_notice *)twin_wire_take_bytes(&message, NULL);
    pending->reason = twin_wire_take_string(&message);
    pending->build_log = twin_wire_take_string(&message);
    pending->call = twin_wire_take_call(&message);
    pending->snapshots = twin_wire_take_bytes(&message, &pending->snapshot_count);
    pending->snapshot_count /= sizeof *pending->snapshots;
    twin_pending_launch **link = &checker->pending;
    while (*link) {
        link = &(*link)->next;
    }
    *link = pending;
    twin_unset_note_launch(checker, pending);
    if (pending->notice.role != TWIN_LAUNCH_OBSERVED) {
        twin_launch_check self = begin(checker, pending);
        if (pending->notice.role == TWIN_LAUNCH_SKIPPED) {
            twin_result_skip(&self.result, "%s", pending->reason);
        } else if (pending->notice.gap) {
            twin_result_give_up(&self.result, pending->notice.gap, "%s", pending->reason);
        } else {
            twin_result_leave_out(&self.result, pending->reason);
        }
        twin_launch_check_record(&self);
        end(&self);
    }
}

/* Whether the snapshots from before, or after, the launch have all been taken. */
static bool has_snapshots(const twin_checker *checker, const twin_pending_launch *pending,
                          bool is_after)
{
    for (size_t i = 0; i < pending->snapshot_count; i++) {
        const twin_snapshot *snapshot = &pending->snapshots[i];
        if (twin_snapshot_is_marked((char *)checker->space.bytes +
                                        (is_after ? snapshot->after : snapshot->before),
                                    snapshot->size)) {
            return false;
        }
    }
    return true;
}

/* Why the device has not run a launch that it was to run. */
static twin_outcome describe_failure(const twin_pending_launch *pending)
{
    const twin_done_notice *done = &pending->done;
    twin_outcome failure = {pending->notice.failed_step, .status = pending->notice.failure};
    if (failure.step) {
        twin_text_add(&failure.error, pending->reason);
        twin_text_add(&failure.build_log, pending->build_log);
    } else {
        failure.step = TWIN_STEP_LAUNCH;
        failure.status = done->refusal ? twin_cl_check("clEnqueueNDRangeKernel", done->refusal)
                                       : twin_cl_check("the launch", done->status);
        twin_text_add(&failure.error, twin_last_error());
    }
    return failure;
}

static void check_failed(twin_launch_check *self)
{
    const twin_pending_launch *pending = self->pending;
    twin_outcome failure = describe_failure(pending);
    if (pending->done.refusal) {
        twin_result_skip(&self->result, "%s", twin_text_string(&failure.error));
    } else if (pending->done.status && !has_snapshots(self->checker, pending, false)) {
        twin_result_skip(&self->result, "it never ran, as a command or event before it failed");
    } else if (twin_launch_check_open(self)) {
        twin_launch_check_run(self, &failure, self->checker->options.quick);
    }
    twin_outcome_release(&failure);
}

static void check_ended(twin_launch_check *self)
{
    const twin_pending_launch *pending = self->pending;
    const twin_done_notice *done = &pending->done;
    if (done->copy_error) {
        twin_cl_check("copying its memory", done->copy_error);
        twin_result_give_up(&self->result, TWIN_GAP_RESOURCES, "%s", twin_last_error());
    } else if (pending->notice.failed_step || done->refusal || done->status) {
        check_failed(self);
    } else if (twin_launch_check_open(self)) {
        twin_launch_check_run_observed(self);
    }
}

/* A kernel may go wrong in thousands of launches, and the program waits for their checks. So once
 * one of its repairs has proved to be needed, the later ones are only counted. */
static void check_repaired(twin_launch_check *self)
{
    twin_checker *checker = self->checker;
    const twin_pending_launch *pending = self->pending;
    const char *kernel = pending->call->kernel;
    twin_checked_program *program =
        twin_checker_program(checker, pending->notice.device, &pending->notice.program);
    void **first = twin_map_slot(&program->first_repairs, &checker->arena, kernel, strlen(kernel));
    if (*first) {
        twin_result_skip(&self->result,
                         "the twin's result stands, as it had to for launch %" PRIu64,
                         (uint64_t)(uintptr_t)*first);
        return;
    }
    check_ended(self);
    const twin_verdict verdict = twin_result_verdict(&self->result);
    if (verdict == TWIN_VERDICT_DEVICE_BUG || verdict == TWIN_VERDICT_MISMATCH ||
        verdict == TWIN_VERDICT_INCONCLUSIVE) {
        *first = (void *)(uintptr_t)pending->notice.number;
    }
}

void twin_checker_end_launch(twin_checker *checker, const twin_done_notice *done)
{
    twin_pending_launch *pending = checker->pending;
    while (pending && pending->notice.number != done->number) {
        pending = pending->next;
    }
    if (pending) {
        pending->done = *done;
        pending->is_done = true;
        twin_launch_check self = begin(checker, pending);
        (pending->notice.is_repaired ? check_repaired : check_ended)(&self);
        twin_launch_check_record(&self);
        end(&self);
    }
}

static bool is_running(const twin_checker *checker, const twin_pending_launch *pending)
{
    return has_snapshots(checker, pending, false) && !has_snapshots(checker, pending, true);
}

static bool has_device_hang(const twin_result *result)
{
    return twin_result_verdict(result) == TWIN_VERDICT_DEVICE_BUG &&
           result->findings[0].kind == TWIN_FINDING_HANG;
}

/* A launch that is long on the twin too is left to finish. */
static bool is_quick_on_twin(twin_launch_check *self)
{
    twin_outcome outcome;
    twin_launch_check_run_twin(self, TWIN_OVERDUE_SECONDS, &outcome);
    bool is_quick =
        outcome.step == TWIN_STEP_DONE && twin_overdue_launch_is_suspect(outcome.seconds);
    twin_outcome_release(&outcome);
    return is_quick;
}

/* Ends the program if the user's time limit has passed, or the device is shown to hang. Its end
 * then has the launch reported. */
static void investigate(twin_checker *checker, twin_pending_launch *pending)
{
    bool is_hung = checker->options.timeout > 0;
    twin_launch_check self = begin(checker, pending);
    if (!is_hung && twin_launch_check_open(&self) && is_quick_on_twin(&self)) {
        twin_launch_check_run(&self, NULL, true);
        is_hung = has_device_hang(&self.result) && is_running(checker, pending);
        if (is_hung) {
            twin_launch_check_record(&self);
            pending->is_reported = true;
        }
    }
    twin_launch_check_release(&self);
    if (is_hung && checker->is_watched) {
        kill((pid_t)checker->program, SIGKILL);
    }
}

void twin_checker_watch(twin_checker *checker)
{
    double now = twin_clock_now();
    double limit = checker->options.timeout > 0 ? checker->options.timeout : TWIN_OVERDUE_SECONDS;
    for (twin_pending_launch *pending = checker->pending; pending; pending = pending->next) {
        if (pending->is_overdue || !is_running(checker, pending)) {
            continue;
        }
        pending->started = pending->started > 0 ? pending->started : now;
        if (now - pending->started >= limit) {
            twin_text notice = {0};
            twin_text_format(&notice, "launch %" PRIu64 ", of %s, has run for %g s%s",
                             pending->notice.number, pending->call->kernel, limit,
                             checker->options.timeout > 0 ? ", so the program is stopped"
                                                          : "; an interrupt will have it reported");
            twin_checker_write_file(checker, TWIN_RUN_NOTICE, &notice);
            twin_text_release(&notice);
            pending->is_overdue = true;
            investigate(checker, pending);
            return;
        }
    }
}

/* The launch may be what ended the program, so it is saved before anything else is tried. */
static void check_unfinished(twin_launch_check *self)
{
    const twin_pending_launch *pending = self->pending;
    if (!self->checker->said_goodbye) {
        twin_launch_check_save(self);
        twin_result_give_up(&self->result, TWIN_GAP_UNFINISHED,
                            "the program ended while it was running");
        twin_launch_check_write_draft(self);
    }
    twin_launch_check_run(self, NULL, self->checker->options.quick);
    if (twin_result_is_failure(&self->result)) {
        twin_result_note(&self->result, "the program ended while this launch was running");
        return;
    }
    bool is_right = twin_result_verdict(&self->result) == TWIN_VERDICT_MATCH;
    twin_result_release(&self->result);
    twin_result_give_up(&self->result, TWIN_GAP_UNFINISHED, "the program %s%s",
                        pending->is_overdue ? "was stopped while it was overdue"
                                            : "ended while it was running",
                        is_right ? "; run again by itself, it shows no fault" : "");
}

void twin_checker_end_pending(twin_checker *checker)
{
    while (checker->pending) {
        twin_pending_launch *pending = checker->pending;
        twin_launch_check self = begin(checker, pending);
        if (pending->is_reported) {
            end(&self);
            continue;
        }
        if (!has_snapshots(checker, pending, false)) {
            twin_result_skip(&self.result, "the program ended before it ran");
        } else if (twin_launch_check_open(&self) && has_snapshots(checker, pending, true)) {
            self.request.interference = "the program ended as they were being copied";
            twin_launch_check_run_observed(&self);
        } else if (self.launch.memories) {
            check_unfinished(&self);
        }
        twin_launch_check_record(&self);
        end(&self);
    }
}
