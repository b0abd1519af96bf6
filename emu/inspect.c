/* Loads a launch, runs the sanitizers and then the bounds over it, and gives their results. */
#include "emu/inspect.h"

#include "core/os/machine.h"
#include "core/range.h"
#include "emu/bounds/bounds.h"
#include "emu/instrument/compiled_bounds.h"
#include "emu/instrument/compiled_checks.h"
#include "emu/module/module.h"
#include "emu/sanitize/sanitize.h"

#include <math.h>

enum {
    BOUNDS_BUDGETS = 4, /* their code is longer, and follows both sides of some branches */
    BOUNDS_SLOWDOWN = 100,
    LOOP_SHARE = 2, /* a loop is taken to be this part of its kernel's code */
    ACCESS_COST = 8 /* in other operations, when it is interpreted */
};

/* In operations. A trial of the first size tells how large a launch is. From the second on it pays
 * to compile. Up to the third, a launch with a fault is interpreted whole, to find its others. */
#define TRIAL_SIZE (UINT64_C(1) << 20)
#define COMPILED_SIZE (UINT64_C(1) << 25)
#define WHOLLY_INTERPRETED_SIZE (UINT64_C(1) << 32)

/* Compiled checks may take a launch of this many times the budget. */
#define COMPILED_BUDGETS 64

struct twin_inspection {
    twin_inspect_options options;
    twin_inspect_report report;
    twin_freedom freedom;
    twin_vm vm;
    const twin_module *module;
    twin_sanitizer checks;
    twin_compiled_checks compiled;
    twin_bounds bounds;
    twin_compiled_bounds compiled_bounds;
    bool has_bounds; /* of the whole launch, by the interpreter */
};

static twin_vm_limits limits_of(const twin_inspect_options *options, uint64_t budgets,
                                double seconds)
{
    uint64_t budget = options->operations;
    return (twin_vm_limits){budget && budget < UINT64_MAX / budgets ? budget * budgets : UINT64_MAX,
                            twin_clock_deadline(seconds), options->progress,
                            .context = options->progress_context};
}

static twin_inspect_stop reason_for(twin_stop stop)
{
    static const twin_inspect_stop reasons[] = {[TWIN_STOP_FAULT] = TWIN_INSPECT_FAULT,
                                                [TWIN_STOP_BUDGET] = TWIN_INSPECT_BUDGET,
                                                [TWIN_STOP_CAPACITY] = TWIN_INSPECT_CAPACITY,
                                                [TWIN_STOP_TIME] = TWIN_INSPECT_TIME,
                                                [TWIN_STOP_MEMORY] = TWIN_INSPECT_MEMORY};
    return reasons[stop];
}

static void write_report(twin_inspection *in, double seconds)
{
    const twin_vm_run *run = &in->checks.run;
    const twin_ir_inst *atomic = twin_sanitizer_order_dependence(&in->checks);
    in->report = (twin_inspect_report){
        .faults = in->checks.faults.faults,
        .fault_count = in->checks.faults.count,
        .warnings = in->checks.faults.warnings,
        .warning_count = in->checks.faults.warning_count,
        .complete = run->stop == TWIN_RUNNING,
        .stop = reason_for(run->stop),
        .loop_place = run->loop_place,
        .operations =
            run->operations < run->limits.operations ? run->operations : run->limits.operations,
        .groups_run = run->groups_done,
        .groups = in->vm.group_count,
        .order_dependent = atomic != NULL,
        .order_place = atomic && atomic->site ? atomic->site->place : in->vm.signature->place,
        .in_batches = run->in_batches,
        .seconds = seconds};
}

static twin_status interpret(twin_inspection *in, twin_vm_limits limits, twin_group_list only)
{
    const twin_inspect_options *options = &in->options;
    double start = twin_clock_now();
    twin_sanitizer_release(&in->checks);
    for (size_t i = 0; i < in->vm.code.site_count; i++) {
        /* An earlier run's excuses went with its warnings. */
        in->vm.code.sites[i].is_unused = false;
        in->vm.code.sites[i].spares = 0;
    }
    in->checks = (twin_sanitizer){
        &in->vm, options->singly, options->most_records,
        .watch = {options->watches ? &in->vm.memories[options->watched_memory] : NULL,
                  .offset = options->watched_offset}};
    twin_status status = twin_sanitizer_run(&in->checks, limits, only);
    if (status == TWIN_OK && twin_sanitizer_excuse_races(&in->checks)) {
        status = twin_sanitizer_run(&in->checks, limits, only);
    }
    if (status == TWIN_OK) {
        write_report(in, twin_clock_now() - start);
    }
    return status;
}

/* The operations of the whole launch, going by the groups that were interpreted. */
static uint64_t extrapolate(const twin_inspection *in)
{
    const twin_vm_run *run = &in->checks.run;
    double whole = (double)run->operations / (double)twin_max(run->groups_done, 1) *
                   (double)in->vm.group_count;
    return whole < 0x1p63 ? (uint64_t)whole : UINT64_C(1) << 63;
}

/* False if the whole launch is still to be interpreted. */
static bool check_compiled(twin_inspection *in, twin_vm_limits limits, uint64_t size)
{
    const twin_compiled_checks *compiled = &in->compiled;
    twin_compiled_checks_run(&in->compiled, &in->vm, in->module, limits);
    if (compiled->outcome == TWIN_COMPILED_CLEAN || compiled->outcome == TWIN_COMPILED_LATE) {
        bool is_measured = in->report.groups_run > 0; /* by the trial */
        bool is_clean = compiled->outcome == TWIN_COMPILED_CLEAN;
        in->report = (twin_inspect_report){
            .complete = is_clean,
            .stop = is_clean ? TWIN_INSPECT_FINISHED : TWIN_INSPECT_TIME,
            .operations = twin_max(
                size, is_measured ? 0 : compiled->iterations * in->vm.code.op_count / LOOP_SHARE),
            .groups_run = compiled->groups_done,
            .groups = in->vm.group_count,
            .order_dependent = compiled->is_order_dependent,
            .order_place = compiled->order_place,
            .is_compiled = is_clean,
            .seconds = compiled->seconds};
        return true;
    }
    if (compiled->outcome != TWIN_COMPILED_SUSPECT || in->options.always_finishes ||
        interpret(in, limits, compiled->suspects) != TWIN_OK || !in->report.fault_count ||
        (extrapolate(in) <= WHOLLY_INTERPRETED_SIZE && in->report.complete)) {
        return false;
    }
    in->report.complete = false;
    in->report.stop = TWIN_INSPECT_FAULT;
    in->report.suspects_only = true;
    return true;
}

static twin_status run_checks(twin_inspection *in)
{
    const twin_inspect_options *options = &in->options;
    twin_vm_limits limits = limits_of(options, 1, options->seconds);
    bool by_size = options->engine == TWIN_CHECKS_BY_SIZE && limits.operations >= COMPILED_SIZE;
    bool compiles = (by_size || options->engine == TWIN_CHECKS_COMPILED) && !options->watches &&
                    !options->singly && !options->lockstep;
    const twin_bytecode *code = &in->vm.code;
    uint64_t size = twin_range_items(&in->vm.range) * code->op_count;
    uint64_t worth_compiling =
        COMPILED_SIZE * code->op_count / (code->op_count + ACCESS_COST * code->site_count);
    if (compiles && by_size && size < worth_compiling) {
        twin_status status =
            interpret(in, (twin_vm_limits){TRIAL_SIZE, limits.deadline, .is_trial = true},
                      (twin_group_list){0});
        if (status != TWIN_OK || in->report.stop != TWIN_INSPECT_BUDGET) {
            return status;
        }
        /* A group that outlasts the trial may be of any length. */
        size = twin_max(extrapolate(in), in->report.groups_run ? 0 : COMPILED_SIZE);
        compiles = size >= worth_compiling;
    }
    return compiles && size / COMPILED_BUDGETS <= limits.operations &&
                   check_compiled(in, limits, size)
               ? TWIN_OK
               : interpret(in, limits, (twin_group_list){0});
}

/* Gives the bounds their facts after compiled checks. Without atomics one group will do. */
static twin_status learn_order(twin_inspection *in)
{
    const twin_inspect_report compiled = in->report;
    twin_group_list first = {&(uint64_t){0}, !in->vm.code.has_atomics};
    twin_status status = interpret(in, limits_of(&in->options, BOUNDS_BUDGETS, 0), first);
    twin_inspect_stop stop = in->report.stop;
    in->report = compiled;
    in->report.bounds_stop = stop;
    return status == TWIN_OK && stop
               ? twin_fail(TWIN_ERR_UNSUPPORTED, "the order of its atomics was not worked out")
               : status;
}

twin_status twin_inspection_create(twin_inspection **out, const twin_module *module,
                                   const twin_launch *launch, const twin_inspect_options *options)
{
    twin_inspection *in = calloc(1, sizeof *in);
    *out = NULL;
    if (!in) {
        return twin_fail_memory();
    }
    in->options = *options;
    in->module = module;
    twin_status status = twin_vm_load(&in->vm, module, launch, options->lockstep);
    status = status == TWIN_OK ? run_checks(in) : status;
    if (status != TWIN_OK) {
        twin_inspection_destroy(in);
        return status;
    }
    in->freedom = twin_freedom_of(twin_module_target(module), in->vm.ir->math);
    *out = in;
    return TWIN_OK;
}

void twin_inspection_destroy(twin_inspection *inspection)
{
    if (inspection) {
        twin_compiled_bounds_release(&inspection->compiled_bounds, &inspection->vm);
        twin_bounds_release(&inspection->bounds);
        twin_sanitizer_release(&inspection->checks);
        twin_compiled_checks_release(&inspection->compiled);
        twin_vm_release(&inspection->vm);
        free(inspection);
    }
}

const twin_inspect_report *twin_inspection_report(const twin_inspection *inspection)
{
    return &inspection->report;
}

double twin_report_interpreter_seconds(const twin_inspect_report *report)
{
    static const double operation_seconds = 1e-9, slowdown = 100;
    return report->is_compiled
               ? fmax(operation_seconds * (double)report->operations, slowdown * report->seconds)
               : report->seconds;
}

bool twin_inspection_covers(const twin_inspection *inspection, const twin_module *other)
{
    twin_vm vm = {0};
    bool covers = inspection->report.is_compiled &&
                  twin_vm_load(&vm, other, inspection->vm.launch, 0) == TWIN_OK &&
                  twin_compiled_checks_cover(&inspection->vm, &vm);
    twin_vm_release(&vm);
    return covers;
}

const void *twin_inspection_memory(const twin_inspection *inspection, size_t memory)
{
    return inspection->vm.memories[memory].data;
}

const uint8_t *twin_inspection_unset(const twin_inspection *inspection, size_t memory)
{
    return (inspection->report.is_compiled ? inspection->compiled.left_unset
                                           : inspection->checks.left_unset)[memory];
}

bool twin_inspection_last_store(const twin_inspection *inspection, twin_fault_site *out)
{
    *out = inspection->checks.watch.site;
    return out->action != NULL;
}

/* False if the whole launch is to be interpreted after all. Without atomics, no fact is set. */
static bool bound_compiled(twin_inspection *in, const void *const *actual, twin_vm_limits limits)
{
    twin_compiled_bounds *compiled = &in->compiled_bounds;
    twin_bounds *b = &in->bounds;
    if (!compiled->owners) {
        *compiled =
            (twin_compiled_bounds){in->module, in->compiled.left_unset,
                                   .group_operations = in->report.operations / in->vm.group_count};
        twin_bounds_release(b);
        *b = (twin_bounds){&in->vm, .freedom = in->freedom, .is_clean = true};
        b->facts.sites = TWIN_NEW_ARRAY(&b->arena, twin_site_facts, in->vm.code.site_count + 1);
        b->facts.counters = TWIN_NEW_ARRAY(&b->arena, twin_counter_facts, in->vm.region_count);
    }
    return b->facts.sites && b->facts.counters &&
           twin_compiled_bounds_run(compiled, b, actual, limits) == TWIN_OK;
}

twin_status twin_inspection_bound(twin_inspection *inspection, const void *const *actual)
{
    twin_inspection *in = inspection;
    if (in->has_bounds) {
        return TWIN_OK;
    }
    double seconds = in->options.seconds;
    seconds = seconds > 0
                  ? fmax(seconds, BOUNDS_SLOWDOWN * twin_report_interpreter_seconds(&in->report))
                  : 0;
    if (actual && in->report.is_compiled &&
        bound_compiled(in, actual, limits_of(&in->options, BOUNDS_BUDGETS, seconds))) {
        return TWIN_OK;
    }
    twin_compiled_bounds_release(&in->compiled_bounds, &in->vm);
    twin_bounds_release(&in->bounds);
    in->bounds = (twin_bounds){0};
    /* The bounds need what only the interpreter learns of atomics. */
    twin_status status = in->report.is_compiled ? learn_order(in) : TWIN_OK;
    if (status != TWIN_OK) {
        return status;
    }
    in->bounds =
        (twin_bounds){&in->vm, in->checks.facts, in->freedom, .is_clean = !in->report.fault_count};
    status = twin_bounds_run(&in->bounds, limits_of(&in->options, BOUNDS_BUDGETS, seconds));
    if (status != TWIN_OK) {
        in->report.bounds_stop =
            status == TWIN_ERR_MEMORY ? TWIN_INSPECT_MEMORY : TWIN_INSPECT_CAPACITY;
        return status;
    }
    twin_stop stop = in->bounds.run.stop;
    in->has_bounds = stop == TWIN_RUNNING;
    in->report.loop_place = in->bounds.run.loop_place;
    in->report.bounds_stop = reason_for(stop);
    in->report.relaxed_place = in->bounds.results.relaxed_place;
    in->report.prints_exactly = in->has_bounds && !in->bounds.results.prints_vary;
    switch (stop) {
    case TWIN_RUNNING:
        return TWIN_OK;
    case TWIN_STOP_MEMORY:
        return twin_fail_memory();
    case TWIN_STOP_TIME:
        return twin_fail(TWIN_ERR_TIMEOUT, "the allowed results were not worked out in %.0f s",
                         seconds);
    default:
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "the allowed results were not worked out within the budget of operations");
    }
}

uint8_t *twin_inspection_writers(const twin_inspection *inspection, const uint8_t *const *marks)
{
    const twin_compiled_bounds *compiled = &inspection->compiled_bounds;
    uint8_t *writes = compiled->owners && !inspection->vm.code.has_atomics
                          ? calloc(inspection->vm.group_count, 1)
                          : NULL;
    if (writes) {
        twin_compiled_bounds_writers(compiled, &inspection->vm, marks, writes);
    }
    return writes;
}

twin_status twin_inspection_judge(const twin_inspection *inspection, size_t memory,
                                  const void *actual, void *nearest, uint8_t *undecided,
                                  twin_judgement *out)
{
    return twin_bounds_judge(&inspection->bounds, memory, twin_inspection_unset(inspection, memory),
                             actual, nearest, undecided, out);
}

twin_allowance twin_inspection_allowance(const twin_inspection *inspection, size_t memory,
                                         uint64_t offset)
{
    return twin_bounds_allowance(&inspection->bounds, memory, offset);
}

uint64_t twin_inspection_unplaced_stores(const twin_inspection *inspection, size_t memory)
{
    return twin_bounds_unplaced_stores(&inspection->bounds, memory);
}

void twin_inspection_describe(const twin_inspection *inspection, size_t memory, uint64_t offset,
                              twin_text *out)
{
    twin_bounds_describe(&inspection->bounds, memory, offset, out);
}
