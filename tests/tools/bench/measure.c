/* Timing the launches of one case. The contenders take turns, so that a change in the machine's
 * load falls on all alike. */
#include "tests/tools/bench/bench.h"

#include "core/os/machine.h"
#include "diffcheck/check/compare.h"
#include "emu/inspect.h"

#include <stdio.h>
#include <string.h>

/* For a case that sets none. It shows that the same work was done; `cltwin check` is the judge. */
static const twin_tolerance default_tolerance = {.relative = 1e-3, .absolute = 1e-3};

enum {
    LAUNCHES_IN_A_TURN = 5
};
static const double seconds_in_a_turn = 0.03;

typedef struct entrant {
    bench_contender *contender;
    bench_session session;
    twin_inspection *inspection; /* its latest; the checks have no worker */
    twin_text samples;
    bool running; /* nothing has failed */
} entrant;

typedef struct race {
    const bench_plan *plan;
    bench_subject *subject;
    const twin_launch *launch;
    bench_turn turn;

    /* What the first contender left in each memory, or NULL where that is as it was. */
    void *outputs[BENCH_MAX_MEMORIES];
    void *scratch; /* has room for any memory */
    entrant entrants[BENCH_MAX_CONTENDERS];
} race;

static twin_status fetch(const race *r, entrant *e, size_t memory)
{
    uint64_t size = r->launch->memories[memory].size;
    if (e->inspection) {
        memcpy(r->scratch, twin_inspection_memory(e->inspection, memory), size);
        return TWIN_OK;
    }
    twin_backend *worker = e->session.worker;
    return worker->ops->buffer_read(worker, e->session.buffers[memory], 0, size, r->scratch);
}

/* The time includes preparing the kernel's code and the checks' memory. */
static twin_status inspect(const race *r, entrant *e)
{
    twin_inspection_destroy(e->inspection);
    double start = twin_clock_now();
    twin_status status = twin_inspection_create(&e->inspection, r->subject->module, r->launch,
                                                &(twin_inspect_options){0});
    double seconds = twin_clock_now() - start;
    twin_text_append(&e->samples, &seconds, sizeof seconds);
    bench_rest();
    if (status != TWIN_OK) {
        return status;
    }
    const twin_inspect_report *report = twin_inspection_report(e->inspection);
    return report->fault_count ? twin_fail(TWIN_ERR_ARGUMENT, "%s", report->faults[0].message)
                               : TWIN_OK;
}

static twin_status take_turn(const race *r, entrant *e, const bench_turn *turn)
{
    return e->contender->checks ? inspect(r, e)
                                : bench_session_turn(&e->session, turn, &e->samples);
}

static twin_status open_worker(const bench_plan *plan, bench_contender *contender)
{
    if (contender->worker && !twin_worker_is_lost(contender->worker)) {
        return TWIN_OK;
    }
    if (contender->worker) {
        contender->worker->ops->close(contender->worker);
    }
    return twin_worker_open(&contender->worker, &plan->workers, &contender->setup,
                            sizeof contender->setup);
}

/* Builds, loads and launches once, which leaves compiling and page faults out of later times. */
static twin_status warm_up(const race *r, entrant *e)
{
    twin_status status = TWIN_OK;
    if (!e->contender->checks) {
        status = open_worker(r->plan, e->contender);
        e->session = (bench_session){.worker = e->contender->worker, .launch = r->launch};
        status = status == TWIN_OK ? bench_session_start(&e->session) : status;
    }
    status = status == TWIN_OK ? take_turn(r, e, &(bench_turn){.launches = 1}) : status;
    twin_text_release(&e->samples);
    return status;
}

static twin_status keep_outputs(race *r, entrant *e)
{
    for (size_t m = 0; m < r->launch->memory_count; m++) {
        const twin_memory *initial = &r->launch->memories[m];
        twin_status status = fetch(r, e, m);
        if (status != TWIN_OK) {
            return status;
        }
        if (memcmp(r->scratch, initial->bytes, initial->size) != 0) {
            r->outputs[m] = twin_arena_copy(&r->subject->binding.arena, r->scratch, initial->size);
            r->turn.restored[m] = true;
            if (!r->outputs[m]) {
                return twin_fail_memory();
            }
        }
    }
    return TWIN_OK;
}

/* Compares an argument, whose memory is in `scratch`, with what the first contender left. */
static void compare_argument(const race *r, size_t index, bench_time *time)
{
    const twin_arg *arg = &r->launch->call.args[index];
    const twin_arg_check *check = &r->subject->binding.args[index];
    const twin_tolerance *given =
        check->tolerance ? check->tolerance : &r->subject->source->tolerance;
    const char *reference =
        r->outputs[arg->memory] ? r->outputs[arg->memory] : r->launch->memories[arg->memory].bytes;
    bool is_given = check->tolerance || given->relative > 0 || given->absolute > 0 || given->ulps;
    twin_comparison comparison = {
        .name = r->subject->signature->params[index].name,
        .layout = check->layout ? check->layout : r->subject->signature->params[index].layout,
        .image = arg->kind == TWIN_PARAM_IMAGE ? &arg->image : NULL,
        .reference = reference + arg->offset,
        .actual = (const char *)r->scratch + arg->offset,
        .size = arg->size,
        .reference_side = "twin",
        .actual_side = "device",
        .tolerance = is_given ? *given : default_tolerance,
        .tolerates_integers = check->tolerance != NULL};
    twin_result texts = {0};
    twin_difference difference;
    if (twin_compare(&comparison, &texts, &difference) == TWIN_OUTPUTS_DIFFERENT) {
        const twin_sample *first = &difference.samples[0];
        time->outcome = BENCH_DIFFERENT;
        snprintf(time->problem, sizeof time->problem,
                 "%llu elements differ from the twin's; %s is %s, not %s",
                 (unsigned long long)difference.differing, first->path, first->actual,
                 first->reference);
    }
    twin_result_release(&texts);
}

static twin_status verify(const race *r, entrant *e, bench_time *time)
{
    for (size_t i = 0; i < r->launch->call.arg_count; i++) {
        const twin_arg *arg = &r->launch->call.args[i];
        if ((arg->kind == TWIN_PARAM_BUFFER || arg->kind == TWIN_PARAM_IMAGE) &&
            arg->memory != TWIN_NO_MEMORY) {
            twin_status status = fetch(r, e, arg->memory);
            if (status != TWIN_OK) {
                return status;
            }
            const void *wanted = r->outputs[arg->memory];
            const twin_memory *initial = &r->launch->memories[arg->memory];
            if (memcmp(r->scratch, wanted ? wanted : initial->bytes, initial->size) != 0) {
                compare_argument(r, i, time);
            }
        }
    }
    return TWIN_OK;
}

void bench_time_set(bench_time *time, const bench_plan *plan, twin_status status,
                    twin_text *samples)
{
    status = status == TWIN_OK ? twin_text_status(samples) : status;
    time->outcome = status == TWIN_OK ? BENCH_VERIFIED : BENCH_FAILED;
    if (status != TWIN_OK) {
        snprintf(time->problem, sizeof time->problem, "%s", twin_last_error());
    } else if (samples->length) {
        double *seconds = (double *)samples->data;
        double median = bench_median(seconds, samples->length / sizeof *seconds);
        time->seconds = plan->best ? seconds[0] : median;
    }
}

static void record(const race *r, entrant *e, bench_time *time, twin_status status)
{
    e->running = status == TWIN_OK;
    bench_time_set(time, r->plan, status, &e->samples);
}

static void run_race(race *r, bench_time *times)
{
    size_t count = r->plan->contender_count;
    entrant *entrants = r->entrants;
    if (count == 0) {
        return;
    }
    twin_status status = warm_up(r, entrants);
    record(r, entrants, times, status == TWIN_OK ? keep_outputs(r, entrants) : status);
    for (size_t i = 1; i < count; i++) {
        record(r, &entrants[i], &times[i],
               entrants->running ? warm_up(r, &entrants[i])
                                 : twin_fail(TWIN_ERR_ARGUMENT, "not run, as the twin failed"));
    }
    for (unsigned run = 0; run < r->plan->runs; run++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (run + turn) % count;
            if (entrants[i].running) {
                record(r, &entrants[i], &times[i], take_turn(r, &entrants[i], &r->turn));
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        entrant *e = &entrants[i];
        status = e->running ? verify(r, e, &times[i]) : TWIN_OK;
        if (status != TWIN_OK) {
            record(r, e, &times[i], status);
        }
        twin_inspection_destroy(e->inspection);
        bench_session_end(&e->session);
        twin_text_release(&e->samples);
    }
}

twin_status bench_time_launches(bench_plan *plan, bench_subject *subject, bench_time *times)
{
    race r = {.plan = plan, .subject = subject, .launch = &subject->binding.launch};
    /* With no memory there is nothing to restore, and a launch may take microseconds. */
    r.turn.launches = r.launch->memory_count ? LAUNCHES_IN_A_TURN : BENCH_MAX_LAUNCHES;
    r.turn.enough_seconds = seconds_in_a_turn;
    r.scratch = twin_arena_alloc(&subject->binding.arena, 1, bench_subject_bytes(subject) + 1);
    if (!r.scratch) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < plan->contender_count; i++) {
        r.entrants[i].contender = &plan->contenders[i];
    }
    run_race(&r, times);
    return TWIN_OK;
}
