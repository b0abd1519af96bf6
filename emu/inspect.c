/* Loads a launch, runs the sanitizers and then the bounds over it, and gives their results. */
#include "emu/inspect.h"

#include "core/os/machine.h"
#include "emu/bounds/bounds.h"
#include "emu/module/module.h"
#include "emu/sanitize/sanitize.h"

#include <math.h>

enum {
    BOUNDS_BUDGETS = 4, /* their code is longer, and follows both sides of some branches */
    BOUNDS_SLOWDOWN = 100
};

struct twin_inspection {
    twin_inspect_options options;
    twin_inspect_report report;
    twin_freedom freedom;
    twin_vm vm;
    twin_sanitizer checks;
    twin_bounds bounds;
    bool has_bounds;
};

static twin_vm_limits limits_of(const twin_inspect_options *options, uint64_t budgets,
                                double seconds)
{
    uint64_t budget = options->operations;
    return (twin_vm_limits){budget && budget < UINT64_MAX / budgets ? budget * budgets : UINT64_MAX,
                            twin_clock_deadline(seconds), options->progress,
                            options->progress_context};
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

static twin_status run_checks(twin_inspection *in)
{
    const twin_inspect_options *options = &in->options;
    double start = twin_clock_now();
    in->checks.vm = &in->vm;
    in->checks.singly = options->singly;
    in->checks.most_words = options->most_records;
    in->checks.watch.memory = options->watches ? &in->vm.memories[options->watched_memory] : NULL;
    in->checks.watch.offset = options->watched_offset;
    twin_status status = twin_sanitizer_run(&in->checks, limits_of(options, 1, options->seconds));
    if (status == TWIN_OK && twin_sanitizer_excuse_races(&in->checks)) {
        status = twin_sanitizer_run(&in->checks, limits_of(options, 1, options->seconds));
    }
    if (status == TWIN_OK) {
        write_report(in, twin_clock_now() - start);
    }
    return status;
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
        twin_bounds_release(&inspection->bounds);
        twin_sanitizer_release(&inspection->checks);
        twin_vm_release(&inspection->vm);
        free(inspection);
    }
}

const twin_inspect_report *twin_inspection_report(const twin_inspection *inspection)
{
    return &inspection->report;
}

const void *twin_inspection_memory(const twin_inspection *inspection, size_t memory)
{
    return inspection->vm.memories[memory].data;
}

const uint8_t *twin_inspection_unset(const twin_inspection *inspection, size_t memory)
{
    return inspection->checks.left_unset[memory];
}

bool twin_inspection_last_store(const twin_inspection *inspection, twin_fault_site *out)
{
    *out = inspection->checks.watch.site;
    return out->action != NULL;
}

twin_status twin_inspection_bound(twin_inspection *inspection)
{
    twin_inspection *in = inspection;
    if (in->has_bounds) {
        return TWIN_OK;
    }
    double seconds = in->options.seconds;
    seconds = seconds > 0 ? fmax(seconds, BOUNDS_SLOWDOWN * in->report.seconds) : 0;
    twin_bounds_release(&in->bounds);
    in->bounds =
        (twin_bounds){&in->vm, in->checks.facts, in->freedom, .is_clean = !in->report.fault_count};
    twin_status status =
        twin_bounds_run(&in->bounds, limits_of(&in->options, BOUNDS_BUDGETS, seconds));
    if (status != TWIN_OK) {
        in->report.bounds_stop =
            status == TWIN_ERR_MEMORY ? TWIN_INSPECT_MEMORY : TWIN_INSPECT_CAPACITY;
        return status;
    }
    twin_stop stop = in->bounds.run.stop;
    in->has_bounds = stop == TWIN_RUNNING;
    in->report.loop_place = in->bounds.run.loop_place;
    in->report.bounds_stop = reason_for(stop);
    in->report.relaxed_place = in->bounds.usual.relaxed_place;
    in->report.prints_exactly = in->has_bounds && !in->bounds.usual.prints_vary;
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

twin_status twin_inspection_judge(const twin_inspection *inspection, size_t memory,
                                  const void *actual, void *nearest, uint8_t *undecided,
                                  twin_judgement *out)
{
    return twin_bounds_judge(&inspection->bounds, memory, inspection->checks.left_unset[memory],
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
