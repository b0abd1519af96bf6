/* The runs that carry bounds. */
#include "emu/bounds/tracker.h"

#include "emu/emit/emit.h"

#include <pthread.h>

/* What the threads of a run start from. */
typedef struct job {
    twin_bounds *bounds;
    twin_counter_state *counters;
    pthread_mutex_t lock; /* held to add up their counts */
} job;

/* Whether a device may compute something else even from exact operands. Where there are atomics,
 * the tracker must see every sum as well. */
static bool is_free(const twin_bounds *b, const twin_op *op)
{
    const twin_ir_inst *inst = op->inst;
    if (op->code >= TWIN_BC_LOAD || op->code == TWIN_BC_MOVE || op->code == TWIN_BC_SELECT) {
        return false;
    }
    bool may_round = twin_ir_type_is_float(inst->type) ||
                     twin_ir_op_is(inst->op, TWIN_OP_ANNOTATION) ||
                     (inst->arg_count && twin_ir_type_is_float(inst->args[0]->type));
    return inst->op == TWIN_IR_PRINTF ||
           (may_round && (b->code.has_atomics || !twin_bound_stays_exact(inst, &b->freedom)));
}

/* Whether half is more to the kernel than a format for vload_half and vstore_half, which must keep
 * subnormals and round as they are told on every device. */
static bool computes_in_half(const twin_bytecode *code)
{
    for (size_t i = 0; i < code->op_count; i++) {
        const twin_ir_inst *inst = code->ops[i].inst;
        if (inst && !(inst->flags & TWIN_IR_BUILTIN) &&
            (inst->type == TWIN_IR_F16 ||
             (inst->arg_count && inst->args[inst->arg_count - 1]->type == TWIN_IR_F16))) {
            return true;
        }
    }
    return false;
}

static void prepare(twin_arena *arena, void *context)
{
    job *j = context;
    twin_bounds *b = j->bounds;
    twin_vm *vm = b->vm;
    twin_bytecode_assemble(&b->code, arena, vm->ir, vm->kernel,
                           (twin_bytecode_options){.bounded = true,
                                                   .has_shared = vm->has_shared,
                                                   .lockstep = vm->lockstep != 0});
    if (!computes_in_half(&b->code)) {
        b->freedom.flushes_halves = b->freedom.truncates_halves = false;
    }
    for (size_t i = 0; i < b->code.op_count; i++) {
        b->code.ops[i].is_free = is_free(b, &b->code.ops[i]);
    }
    j->counters = TWIN_NEW_ARRAY(arena, twin_counter_state, vm->region_count);
    b->results.shadows = TWIN_NEW_ARRAY(arena, twin_bound_shadow, vm->memory_count);
    for (size_t i = 0; i < vm->memory_count; i++) {
        b->results.shadows[i].memory = &vm->memories[i];
    }
}

static void start(twin_machine *m)
{
    twin_bound_tracker *t = (twin_bound_tracker *)m;
    size_t shared = m->vm->memory_count;
    t->shadows = TWIN_NEW_ARRAY(&m->arena, twin_bound_shadow *, shared + m->own_count);
    t->own.shadows = TWIN_NEW_ARRAY(&m->arena, twin_bound_shadow, m->own_count);
    for (size_t i = 0; i < shared + m->own_count; i++) {
        t->shadows[i] = i < shared ? &t->bounds->results.shadows[i] : &t->own.shadows[i - shared];
    }
    for (size_t i = 0; i < m->own_count; i++) {
        t->own.shadows[i].memory = &m->own[i];
        twin_machine_has(m, twin_bound_shadow_prepare(&t->own.shadows[i]));
    }
    t->items = TWIN_NEW_ARRAY(&m->arena, twin_bounded_item, m->slots);
    for (uint32_t i = 0; i < m->slots; i++) {
        t->items[i].bounds = TWIN_NEW_ARRAY(&m->arena, twin_bound, m->code->register_count);
        t->items[i].unexplored = TWIN_NEW_ARRAY(&m->arena, bool, m->code->fork_count);
    }
    twin_speculation_start(t);
}

static void begin_group(twin_machine *m)
{
    twin_bound_tracker *t = (twin_bound_tracker *)m;
    t->local_clobbered = false;
    t->group_clobbered = 0;
    t->fuel = 0;
    for (size_t i = 1; i < m->own_count; i++) {
        memset(t->own.shadows[i].state, TWIN_BYTE_ANY, m->own[i].size);
    }
}

static void barrier(twin_machine *m, const twin_item *first, uint64_t fence_flags)
{
    twin_bound_tracker *t = (twin_bound_tracker *)m;
    (void)first, (void)fence_flags;
    for (uint32_t i = 0; i < m->count; i++) {
        t->group_clobbered |= t->items[i].clobbered;
    }
}

const twin_vm_observer twin_tracker_hooks = {start, begin_group, twin_tracker_run_item,
                                             .barrier = barrier};

static void reset(const twin_memory_bounds *all, size_t count)
{
    for (size_t i = 0; all->shadows && i < count; i++) {
        twin_bound_shadow_reset(&all->shadows[i]);
    }
}

void twin_tracker_release(twin_bound_tracker *t)
{
    reset(&t->own, t->m.own_count);
    twin_machine_release(&t->m);
}

static void run_thread(void *context, uint32_t thread, uint32_t threads)
{
    job *j = context;
    twin_memory_bounds *all = &j->bounds->results;
    twin_bound_tracker t = {.bounds = j->bounds, .counters = j->counters};
    twin_machine_start(&t.m, &j->bounds->run, &twin_tracker_hooks, thread, threads);
    twin_machine_run(&t.m, t.m.vm->group_count);
    pthread_mutex_lock(&j->lock);
    all->unplaced_stores = twin_saturated_sum(all->unplaced_stores, t.own.unplaced_stores);
    all->prints_vary |= t.own.prints_vary;
    twin_keep_first_place(&all->relaxed_place, t.own.relaxed_place);
    all->is_linked |= t.own.is_linked;
    pthread_mutex_unlock(&j->lock);
    twin_tracker_release(&t);
}

/* What the checks wrote is made ready first, since threads cannot do that as they go. */
static twin_stop run_once(job *j, bool is_parallel)
{
    twin_bounds *b = j->bounds;
    b->run = (twin_vm_run){b->vm, &b->code, b->run.limits, b->only, .is_parallel = is_parallel};
    b->results = (twin_memory_bounds){.shadows = b->results.shadows};
    reset(&b->results, b->vm->memory_count);
    for (size_t i = 0; i < b->vm->memory_count; i++) {
        if (b->vm->memories[i].is_written && !twin_bound_shadow_prepare(&b->results.shadows[i])) {
            return TWIN_STOP_MEMORY;
        }
    }
    twin_vm_run_finish(&b->run, run_thread, j);
    return b->run.stop;
}

twin_status twin_bounds_prepare(twin_bounds *b)
{
    return twin_emit_guarded(&b->arena, b->vm->ir, prepare, &(job){.bounds = b});
}

twin_status twin_bounds_run(twin_bounds *b, twin_vm_limits limits)
{
    job j = {b, .lock = PTHREAD_MUTEX_INITIALIZER};
    twin_status status = twin_emit_guarded(&b->arena, b->vm->ir, prepare, &j);
    if (status != TWIN_OK) {
        return status;
    }
    b->run.limits = limits;
    for (size_t i = 0; i < b->vm->region_count; i++) {
        b->has_local_memory |= b->vm->regions[i].space == TWIN_SPACE_LOCAL;
    }
    /* Groups that neither race nor use atomics cannot tell in which order they run. */
    bool is_parallel = !b->code.has_atomics && b->is_clean && b->vm->group_count > 1;
    twin_stop stop = run_once(&j, is_parallel);
    while (stop == TWIN_STOP_RESTART) {
        stop = run_once(&j, false);
    }
    b->run.stop = stop;
    return TWIN_OK;
}

void twin_bounds_release(twin_bounds *b)
{
    if (b->vm) {
        reset(&b->results, b->vm->memory_count);
    }
    twin_arena_release(&b->arena);
}
