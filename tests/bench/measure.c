/* Timing one case. Each contender has a worker process, and they take turns, so that a change in
 * the machine's load falls on all alike. */
#include "tests/bench/bench.h"

#include "core/os.h"
#include "core/range.h"
#include "diffcheck/compare.h"
#include "emu/inspect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* For a case that sets none. It shows that the same work was done; `cltwin check` is the judge. */
static const twin_tolerance default_tolerance = {.relative = 1e-3, .absolute = 1e-3};

/* Thread pools spin for a while after their work, and would slow the next contender. */
static const struct timespec settling_time = {.tv_nsec = 20L * 1000 * 1000};

typedef struct entrant {
    twin_inspection *inspection; /* its latest; the checks have no back end */
    twin_backend *backend;
    twin_backend_program *program;
    twin_backend_buffer **buffers;
    double seconds[BENCH_MAX_RUNS];
    bool running; /* nothing has failed */
} entrant;

typedef struct race {
    const bench_plan *plan;
    const twin_case *subject;
    const twin_module *module;
    const twin_signature *signature;
    const twin_launch *launch;
    const twin_arg_check *checks;
    twin_arena *arena;
    void **
        outputs; /* what the first contender left in each memory, or NULL where that is as it was */
    void *scratch; /* has room for any memory */
    entrant *entrants;
} race;

static twin_status open_twin(twin_backend **out, const void *options, size_t size)
{
    (void)size;
    return twin_emu_open(out, options);
}

const twin_worker_service bench_service = {.open = open_twin, .buffer_wrap = twin_emu_buffer_wrap};

static twin_status open_contender(twin_backend **out, const bench_plan *plan, size_t index)
{
    const bench_contender *contender = &plan->contenders[index];
    if (contender->device) {
        return twin_worker_open_device(out, &plan->workers, contender->device);
    }
    twin_emu_options options = {.emitter = contender->emitter};
    twin_emu_profile(&options.profile);
    return twin_worker_open(out, &plan->workers, &options, sizeof options);
}

static twin_status load(const race *r, entrant *e, size_t memory)
{
    const twin_memory *initial = &r->launch->memories[memory];
    if (e->inspection) {
        return TWIN_OK;
    }
    return e->backend->ops->buffer_write(e->backend, e->buffers[memory], 0, initial->size,
                                         initial->bytes);
}

static twin_status fetch(const race *r, entrant *e, size_t memory)
{
    if (e->inspection) {
        memcpy(r->scratch, twin_inspection_memory(e->inspection, memory),
               r->launch->memories[memory].size);
        return TWIN_OK;
    }
    return e->backend->ops->buffer_read(e->backend, e->buffers[memory], 0,
                                        r->launch->memories[memory].size, r->scratch);
}

/* The time includes preparing the kernel's code and the checks' memory. */
static twin_status inspect(const race *r, entrant *e, double *seconds)
{
    twin_inspection_destroy(e->inspection);
    double start = twin_clock_now();
    twin_status status =
        twin_inspection_create(&e->inspection, r->module, r->launch, &(twin_inspect_options){0});
    *seconds = twin_clock_now() - start;
    if (status != TWIN_OK) {
        return status;
    }
    const twin_inspect_report *report = twin_inspection_report(e->inspection);
    return report->fault_count ? twin_fail(TWIN_ERR_ARGUMENT, "%s", report->faults[0].message)
                               : TWIN_OK;
}

static twin_status launch(const race *r, entrant *e, double *seconds)
{
    twin_launch_output output = {0};
    nanosleep(&settling_time, NULL);
    if (!e->backend) {
        return inspect(r, e, seconds);
    }
    twin_status status =
        e->backend->ops->launch(e->backend, e->program, &r->launch->call, e->buffers, &output);
    *seconds = output.seconds;
    twin_text_release(&output.printed);
    return status;
}

/* Builds, loads and launches once, which leaves compiling and page faults out of the later times.
 */
static twin_status warm_up(const race *r, size_t index)
{
    entrant *e = &r->entrants[index];
    if (r->plan->contenders[index].checks) {
        return launch(r, e, &e->seconds[0]);
    }
    e->buffers = TWIN_NEW_ARRAY(r->arena, twin_backend_buffer *, r->launch->memory_count + 1);
    twin_status status =
        e->buffers ? open_contender(&e->backend, r->plan, index) : twin_fail_memory();
    if (status == TWIN_OK) {
        status = e->backend->ops->program_build(e->backend, &e->program, &r->launch->source, NULL);
    }
    for (size_t m = 0; m < r->launch->memory_count && status == TWIN_OK; m++) {
        status =
            e->backend->ops->buffer_create(e->backend, &e->buffers[m], r->launch->memories[m].size);
        status = status == TWIN_OK ? load(r, e, m) : status;
    }
    return status == TWIN_OK ? launch(r, e, &e->seconds[0]) : status;
}

static void retire(const race *r, entrant *e)
{
    twin_inspection_destroy(e->inspection);
    if (!e->backend) {
        return;
    }
    for (size_t m = 0; m < r->launch->memory_count && e->buffers[m]; m++) {
        e->backend->ops->buffer_destroy(e->backend, e->buffers[m]);
    }
    if (e->program) {
        e->backend->ops->program_destroy(e->backend, e->program);
    }
    e->backend->ops->close(e->backend);
}

static twin_status keep_outputs(const race *r, entrant *e)
{
    for (size_t m = 0; m < r->launch->memory_count; m++) {
        const twin_memory *initial = &r->launch->memories[m];
        twin_status status = fetch(r, e, m);
        if (status != TWIN_OK) {
            return status;
        }
        if (memcmp(r->scratch, initial->bytes, initial->size) != 0) {
            r->outputs[m] = twin_arena_copy(r->arena, r->scratch, initial->size);
            if (!r->outputs[m]) {
                return twin_fail_memory();
            }
        }
    }
    return TWIN_OK;
}

/* Every launch starts from the same contents. */
static twin_status take_turn(const race *r, entrant *e, unsigned run)
{
    twin_status status = TWIN_OK;
    for (size_t m = 0; m < r->launch->memory_count && status == TWIN_OK; m++) {
        status = r->outputs[m] ? load(r, e, m) : TWIN_OK;
    }
    return status == TWIN_OK ? launch(r, e, &e->seconds[run]) : status;
}

/* Compares an argument, whose memory is in `scratch`, with what the first contender left. */
static void compare_argument(const race *r, size_t index, bench_time *time)
{
    const twin_arg *arg = &r->launch->call.args[index];
    const twin_arg_check *check = &r->checks[index];
    const twin_tolerance *given = check->tolerance ? check->tolerance : &r->subject->tolerance;
    const char *reference =
        r->outputs[arg->memory] ? r->outputs[arg->memory] : r->launch->memories[arg->memory].bytes;
    bool is_given = check->tolerance || given->relative > 0 || given->absolute > 0 || given->ulps;
    twin_comparison comparison = {.name = r->signature->params[index].name,
                                  .layout = check->layout ? check->layout
                                                          : r->signature->params[index].layout,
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
    time->outcome = BENCH_VERIFIED;
    for (size_t i = 0; i < r->launch->call.arg_count; i++) {
        const twin_arg *arg = &r->launch->call.args[i];
        if ((arg->kind == TWIN_PARAM_BUFFER || arg->kind == TWIN_PARAM_IMAGE) &&
            arg->memory != TWIN_NO_MEMORY) {
            twin_status status = fetch(r, e, arg->memory);
            if (status != TWIN_OK) {
                return status;
            }
            compare_argument(r, i, time);
        }
    }
    return TWIN_OK;
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double summarize(const bench_plan *plan, double *seconds)
{
    qsort(seconds, plan->runs, sizeof *seconds, by_value);
    return plan->best ? seconds[0] : (seconds[(plan->runs - 1) / 2] + seconds[plan->runs / 2]) / 2;
}

static void record(entrant *e, bench_time *time, twin_status status)
{
    e->running = status == TWIN_OK;
    if (!e->running) {
        time->outcome = BENCH_FAILED;
        snprintf(time->problem, sizeof time->problem, "%s", twin_last_error());
    }
}

static void run_race(const race *r, bench_time *times)
{
    size_t count = r->plan->contender_count;
    entrant *entrants = r->entrants;
    twin_status status = warm_up(r, 0);
    record(entrants, times, status == TWIN_OK ? keep_outputs(r, entrants) : status);
    for (size_t i = 1; i < count; i++) {
        record(&entrants[i], &times[i],
               entrants->running ? warm_up(r, i)
                                 : twin_fail(TWIN_ERR_ARGUMENT, "not run, as the twin failed"));
    }
    for (unsigned run = 0; run < r->plan->runs; run++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (run + turn) % count;
            if (entrants[i].running) {
                record(&entrants[i], &times[i], take_turn(r, &entrants[i], run));
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (entrants[i].running) {
            times[i].seconds = summarize(r->plan, entrants[i].seconds);
            record(&entrants[i], &times[i], verify(r, &entrants[i], &times[i]));
        }
        retire(r, &entrants[i]);
    }
}

static twin_status bind_and_run(race r, bench_time *times)
{
    twin_binding binding;
    twin_status status = twin_case_bind(&binding, r.subject, r.signature, r.subject->seed);
    if (status == TWIN_OK) {
        uint64_t largest = 1;
        for (size_t m = 0; m < binding.launch.memory_count; m++) {
            uint64_t size = binding.launch.memories[m].size;
            largest = size > largest ? size : largest;
        }
        r.launch = &binding.launch;
        r.checks = binding.args;
        r.arena = &binding.arena;
        r.scratch = twin_arena_alloc(r.arena, 1, largest);
        r.outputs = TWIN_NEW_ARRAY(r.arena, void *, binding.launch.memory_count + 1);
        r.entrants = TWIN_NEW_ARRAY(r.arena, entrant, r.plan->contender_count);
        status = r.scratch && r.outputs && r.entrants ? TWIN_OK : twin_fail_memory();
    }
    if (status == TWIN_OK) {
        run_race(&r, times);
    }
    twin_binding_release(&binding);
    return status;
}

twin_status bench_measure(const bench_plan *plan, const twin_case *subject, bench_time *times)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    twin_module *module;
    twin_status status = twin_module_create(&module, &subject->source, &profile, NULL);
    if (status != TWIN_OK) {
        return status;
    }
    size_t kernel;
    if (twin_module_find(module, subject->kernel, &kernel)) {
        const twin_signature *signature = twin_module_signature(module, kernel);
        twin_range_rules rules = {.required_local = signature->required_local,
                                  .non_uniform_groups = true};
        race r = {.plan = plan, .subject = subject, .module = module, .signature = signature};
        status = twin_range_check(&subject->range, &rules);
        status = status == TWIN_OK ? bind_and_run(r, times) : status;
    } else {
        status = twin_fail(TWIN_ERR_ARGUMENT, "%s: there is no kernel `%s`", subject->path,
                           subject->kernel);
    }
    twin_module_destroy(module);
    return status;
}
