/* The runs that check a launch. It is first tried in the faster ways, in batches and on threads. At
 * any sign of a fault it starts again without them, so findings never depend on them. */
#include "emu/sanitize/observers.h"

#include "core/os/parallel.h"
#include "emu/emit/emit.h"
#include "emu/vm/batch.h"

enum {
    FEWEST_PARALLEL_GROUPS = 16,
    SERIAL_SHARE = 64 /* one in this many groups runs before the threads start */
};

static void prepare(twin_arena *arena, void *context)
{
    twin_sanitizer *s = context;
    const twin_vm *vm = s->vm;
    s->facts.sites = TWIN_NEW_ARRAY(arena, twin_site_facts, vm->code.site_count);
    s->facts.counters = TWIN_NEW_ARRAY(arena, twin_counter_facts, vm->region_count);
    s->faults.kinds = TWIN_NEW_ARRAY(arena, uint32_t, vm->code.op_count);
    s->left_unset = TWIN_NEW_ARRAY(arena, uint8_t *, vm->launch->memory_count);
    twin_race_history_make(&s->races, arena, vm, s->facts.sites, s->most_words);
    s->objects = TWIN_NEW_ARRAY(arena, twin_object_shadow, vm->memory_count);
    twin_unset_history_make(&s->unset, arena, vm);
}

static void run_thread(void *sanitizer, uint32_t thread, uint32_t threads)
{
    twin_observers o;
    twin_observers_start(&o, sanitizer, thread, threads);
    twin_machine_run(&o.m, o.m.vm->group_count);
    twin_observers_release(&o);
}

/* With `*parallel`, goes over to threads if the first groups are clean, and clears it: they get one
 * try. Those groups have shown which memory is written, and how finely. */
static void run_once(twin_sanitizer *s, bool *parallel)
{
    twin_vm_run *run = &s->run;
    uint64_t groups = twin_vm_run_group_count(run);
    twin_observers o;
    *run = (twin_vm_run){s->vm,
                         &s->vm->code,
                         run->limits,
                         run->only,
                         .backwards = run->backwards,
                         .in_batches = run->in_batches};
    twin_vm_reset(s->vm);
    twin_race_history_clear(&s->races);
    memset(s->facts.counters, 0, s->vm->region_count * sizeof *s->facts.counters);
    twin_observers_start(&o, s, 0, 1);
    twin_machine_has(&o.m, twin_unset_history_reset(&s->unset, s->vm));
    twin_machine_run(&o.m, *parallel ? groups / SERIAL_SHARE + 1 : groups);
    if (*parallel && !run->stop && !s->faults.count && !o.progress.waiter.polled) {
        *parallel = false;
        twin_races_hand_over(&o.races);
        run->is_parallel = true;
        twin_vm_run_finish(run, run_thread, s);
    } else {
        twin_machine_run(&o.m, groups);
    }
    if (!run->stop) {
        twin_observers_finish(&o);
        run->stop = o.m.stop;
    }
    twin_observers_release(&o);
    twin_object_shadows_clear(s->objects, s->vm->memory_count);
}

/* Faults that were met before a restart are real, and are kept. */
static void run_slice(twin_sanitizer *s)
{
    const twin_bytecode *code = &s->vm->code;
    bool parallel = !code->has_atomics && !code->copies && !code->waits && !s->watch.memory &&
                    twin_vm_run_group_count(&s->run) >= FEWEST_PARALLEL_GROUPS &&
                    twin_parallel_threads() > 1;
    do {
        run_once(s, &parallel);
    } while (s->run.stop == TWIN_STOP_RESTART);
}

/* Drops the reads of unset values that are one side of a race: they only ran first. */
static void drop_raced_reads(twin_fault_list *list, const twin_site_facts *facts)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!list->unset_reads[i] || !facts[list->unset_reads[i] - 1].raced) {
            list->faults[kept++] = list->faults[i];
        }
    }
    list->count = kept;
}

twin_status twin_sanitizer_run(twin_sanitizer *s, twin_vm_limits limits, twin_group_list only)
{
    twin_status status = twin_emit_guarded(&s->arena, s->vm->ir, prepare, s);
    if (status != TWIN_OK) {
        return status;
    }
    /* A backward run only shows whether some work-item waits for an earlier one. */
    s->run = (twin_vm_run){s->vm, .limits = limits, .only = only, .backwards = true};
    if (s->vm->code.waits) {
        run_once(s, &(bool){false});
    }
    twin_vm_run backwards = s->run;
    s->run.backwards = false;
    s->run.in_batches = !s->singly && !s->watch.memory && twin_batches_suit(s->vm);
    do {
        run_slice(s);
    } while (!s->run.stop && twin_race_history_next_slice(&s->races));
    for (size_t i = 0; i < s->vm->launch->memory_count && !s->run.stop; i++) {
        bool listed = twin_unset_history_list(&s->unset, &s->vm->memories[i], &s->left_unset[i]);
        s->run.stop = listed ? TWIN_RUNNING : TWIN_STOP_MEMORY;
    }
    if (!s->run.stop && backwards.stop > TWIN_STOP_FAULT) {
        s->run.stop = backwards.stop;
        s->run.loop_place = backwards.loop_place;
    }
    s->run.stop = !s->run.stop && s->faults.overflowed ? TWIN_STOP_CAPACITY : s->run.stop;
    drop_raced_reads(&s->faults, s->facts.sites);
    twin_race_history_drop_words(&s->races);
    twin_unset_history_clear(&s->unset);
    return TWIN_OK;
}

void twin_sanitizer_release(twin_sanitizer *s)
{
    for (size_t i = 0; s->left_unset && i < s->vm->launch->memory_count; i++) {
        free(s->left_unset[i]);
    }
    twin_arena_release(&s->faults.arena);
    twin_arena_release(&s->arena);
}

const twin_ir_inst *twin_sanitizer_order_dependence(const twin_sanitizer *s)
{
    for (size_t i = 0; i < s->vm->code.site_count; i++) {
        const twin_access_site *site = &s->vm->code.sites[i];
        const twin_site_facts *facts = &s->facts.sites[i];
        twin_ir_op op = site->inst->op;
        bool commutes =
            site->swap == TWIN_CAS_EXACT ||
            (!site->result_used && op != TWIN_IR_ATOMIC_FADD && op != TWIN_IR_ATOMIC_XCHG &&
             op != TWIN_IR_ATOMIC_CMPXCHG && op != TWIN_IR_ATOMIC_STORE);
        if (site->is_atomic && facts->contended && (facts->mixed || !commutes)) {
            return site->inst;
        }
    }
    return NULL;
}
