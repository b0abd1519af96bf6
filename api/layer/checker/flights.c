/* The launches that the layer has announced: what becomes of each, whether or not it ends. */
#include "api/layer/checker/checker.h"
#include "core/os.h"
#include "opencl/loader.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

/* A launch is overdue after the first, and suspect once it has also taken the second times as long
 * as the twin does. */
static const double overdue_seconds = 20;
static const double suspect_slowdown = 100;

static twin_hearing begin(twin_checker *checker, twin_flight *flight)
{
    twin_hearing self = {checker, flight, .arena.escape = checker->arena.escape};
    self.is_settled = TWIN_NEW_ARRAY(&self.arena, bool, flight->snapshot_count + 1);
    twin_unset_reach(checker, flight);
    return self;
}

/* Tells the layer, and frees the flight. */
static void end(twin_hearing *self)
{
    twin_checker *checker = self->checker;
    twin_flight *flight = self->flight;
    if (!flight->is_overtaken) {
        for (size_t i = 0; i < flight->snapshot_count; i++) {
            if (!self->is_settled[i]) {
                twin_unset_put(checker, &flight->snapshots[i], NULL);
            }
        }
        twin_unset_pass(checker);
    }
    if (flight->is_done) {
        twin_text body = {0};
        twin_finished_notice notice = {flight->notice.number, self->failed};
        twin_wire_put_bytes(&body, &notice, sizeof notice);
        twin_wire_put_bytes(&body, self->patches.data, self->patches.length);
        twin_wire_put_bytes(&body, self->printed.data, self->printed.length);
        twin_message_put(&checker->outbox, TWIN_MESSAGE_FINISHED, &body);
    }
    twin_hearing_release(self);
    twin_flight **link = &checker->flights;
    while (*link != flight) {
        link = &(*link)->next;
    }
    *link = flight->next;
    free(flight->message);
    free(flight);
}

void twin_checker_add_flight(twin_checker *checker, char *message)
{
    twin_flight *flight = calloc(1, sizeof *flight);
    if (!flight) {
        twin_arena_escape(&checker->arena, twin_fail_memory());
    }
    flight->message = message;
    flight->notice = *(const twin_launch_notice *)twin_wire_take_bytes(&message, NULL);
    flight->reason = twin_wire_take_string(&message);
    flight->call = twin_wire_take_call(&message);
    flight->snapshots = twin_wire_take_bytes(&message, &flight->snapshot_count);
    flight->snapshot_count /= sizeof *flight->snapshots;
    twin_flight **link = &checker->flights;
    while (*link) {
        link = &(*link)->next;
    }
    *link = flight;
    twin_unset_note_flight(checker, flight);
    if (flight->notice.role == TWIN_LAUNCH_UNCHECKED) {
        twin_hearing self = begin(checker, flight);
        twin_result_skip(&self.result, "%s", flight->reason);
        twin_hearing_tally(&self);
        end(&self);
    }
}

/* Whether the snapshots from before, or after, the launch have all been taken. */
static bool has_snapshots(const twin_checker *checker, const twin_flight *flight, bool is_after)
{
    for (size_t i = 0; i < flight->snapshot_count; i++) {
        const twin_snapshot *snapshot = &flight->snapshots[i];
        if (twin_snapshot_is_marked((char *)checker->space.bytes +
                                        (is_after ? snapshot->after : snapshot->before),
                                    snapshot->size)) {
            return false;
        }
    }
    return true;
}

/* Why the device has not run a launch that it was to run. */
static twin_outcome describe_failure(const twin_flight *flight)
{
    const twin_done_notice *done = &flight->done;
    twin_outcome failure = {TWIN_STEP_BUILD, .status = TWIN_ERR_BUILD};
    if (flight->notice.role == TWIN_LAUNCH_UNBUILT) {
        twin_text_add(&failure.error, "the build failed");
        twin_text_add(&failure.build_log, flight->reason);
    } else {
        failure.step = TWIN_STEP_LAUNCH;
        failure.status = done->refusal ? twin_cl_check("clEnqueueNDRangeKernel", done->refusal)
                                       : twin_cl_check("the launch", done->status);
        twin_text_add(&failure.error, twin_last_error());
    }
    return failure;
}

static void hear_failure(twin_hearing *self)
{
    const twin_flight *flight = self->flight;
    twin_outcome failure = describe_failure(flight);
    self->failed = true;
    if (flight->done.refusal && !flight->done.stands_in) {
        twin_result_skip(&self->result, "%s", twin_text_string(&failure.error));
    } else if (flight->done.status && !has_snapshots(self->checker, flight, false)) {
        twin_result_skip(&self->result, "it never ran, as a command or event before it failed");
    } else if (twin_hearing_open(self)) {
        if (!flight->notice.repairs) {
            twin_hearing_check(self, &failure, true);
        } else {
            twin_hearing_stand_in(self,
                                  flight->notice.role == TWIN_LAUNCH_AVOIDED ? NULL : &failure);
        }
    }
    twin_outcome_release(&failure);
}

static void hear(twin_hearing *self)
{
    const twin_flight *flight = self->flight;
    const twin_done_notice *done = &flight->done;
    double start = twin_clock_now();
    if (done->copy_error) {
        twin_cl_check("copying its memory", done->copy_error);
        twin_result_skip(&self->result, "%s", twin_last_error());
    } else if (flight->notice.role != TWIN_LAUNCH_OBSERVED || done->refusal || done->status) {
        hear_failure(self);
    } else if (twin_hearing_open(self)) {
        twin_hearing_judge(self);
        twin_hearing_repair(self, twin_clock_now() - start);
    }
}

void twin_checker_land_flight(twin_checker *checker, const twin_done_notice *done)
{
    twin_flight *flight = checker->flights;
    while (flight && flight->notice.number != done->number) {
        flight = flight->next;
    }
    if (flight) {
        flight->done = *done;
        flight->is_done = true;
        twin_hearing self = begin(checker, flight);
        hear(&self);
        twin_hearing_tally(&self);
        end(&self);
    }
}

static bool is_running(const twin_checker *checker, const twin_flight *flight)
{
    return flight->notice.role == TWIN_LAUNCH_OBSERVED && has_snapshots(checker, flight, false) &&
           !has_snapshots(checker, flight, true);
}

static bool has_device_hang(const twin_result *result)
{
    return result->verdict == TWIN_VERDICT_DEVICE_BUG &&
           result->findings[0].kind == TWIN_FINDING_HANG;
}

/* Ends the program if the user's time limit has passed, or the device is shown to hang. Its end
 * then has the launch reported. */
static void investigate(twin_checker *checker, twin_flight *flight)
{
    bool is_hung = checker->options.timeout > 0;
    twin_hearing self = begin(checker, flight);
    if (!is_hung && twin_hearing_open(&self) && twin_hearing_rehearse(&self, false) == TWIN_OK &&
        suspect_slowdown * self.result.twin_seconds < overdue_seconds) {
        twin_hearing_check(&self, NULL, true);
        is_hung = has_device_hang(&self.result) && is_running(checker, flight);
        if (is_hung) {
            twin_hearing_repair(&self, 0);
            twin_hearing_tally(&self);
            flight->is_reported = true;
        }
    }
    twin_hearing_release(&self);
    if (is_hung && checker->is_watched) {
        kill(checker->program, SIGKILL);
    }
}

void twin_checker_watch(twin_checker *checker)
{
    double now = twin_clock_now();
    double limit = checker->options.timeout > 0 ? checker->options.timeout : overdue_seconds;
    for (twin_flight *flight = checker->flights; flight; flight = flight->next) {
        if (flight->is_overdue || !is_running(checker, flight)) {
            continue;
        }
        flight->started = flight->started > 0 ? flight->started : now;
        if (now - flight->started >= limit) {
            twin_text notice = {0};
            twin_text_format(&notice, "launch %" PRIu64 ", of %s, has run for %g s%s",
                             flight->notice.number, flight->call->kernel, limit,
                             checker->options.timeout > 0 ? ", so the program is stopped"
                                                          : "; an interrupt will have it reported");
            twin_checker_leave(checker, TWIN_RUN_NOTICE, &notice);
            twin_text_release(&notice);
            flight->is_overdue = true;
            investigate(checker, flight);
            return;
        }
    }
}

/* The launch may be what ended the program, so it is saved before anything else is tried. */
static void hear_unfinished(twin_hearing *self)
{
    const twin_flight *flight = self->flight;
    if (!self->checker->said_goodbye) {
        twin_hearing_save(self);
        twin_result_skip(&self->result, "the program ended while it was running");
        twin_hearing_leave_draft(self);
    }
    twin_hearing_check(self, NULL, true);
    twin_hearing_repair(self, 0);
    if (twin_result_is_failure(&self->result)) {
        twin_result_note(&self->result, "the program ended while this launch was running");
        return;
    }
    twin_result_release(&self->result);
    if (flight->is_overdue && !self->checker->said_goodbye) {
        twin_result_report(&self->result, TWIN_VERDICT_MISMATCH, TWIN_FINDING_HANG,
                           self->request.signature->place,
                           "the program was stopped while this launch was overdue; run again by "
                           "itself, it shows no fault");
    } else {
        twin_result_skip(&self->result, TWIN_RUN_IN_FLIGHT);
    }
}

void twin_checker_salvage(twin_checker *checker)
{
    while (checker->flights) {
        twin_flight *flight = checker->flights;
        twin_hearing self = begin(checker, flight);
        if (flight->is_reported) {
            end(&self);
            continue;
        }
        if (flight->notice.role != TWIN_LAUNCH_OBSERVED || !has_snapshots(checker, flight, false)) {
            twin_result_skip(&self.result, "the program ended before it ran");
        } else if (twin_hearing_open(&self) && has_snapshots(checker, flight, true)) {
            self.doubt = "the program ended as they were being copied";
            twin_hearing_judge(&self);
        } else if (self.launch.memories) {
            hear_unfinished(&self);
        }
        twin_hearing_tally(&self);
        end(&self);
    }
}
