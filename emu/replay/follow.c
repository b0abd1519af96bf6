/* Runs the selected groups on the tracker, and hands it the accesses to the points' slots. */
#include "emu/replay/follower.h"

#include "emu/emit/support/float_mode.h"
#include "emu/vm/values.h"

#include <math.h>

void twin_follower_skip(twin_follower *f, uint32_t point)
{
    twin_replay *replay = f->replay;
    if (!replay->report.unjudged++ && point != TWIN_NO_POINT) {
        replay->report.unjudged_place = twin_point_place(&replay->recording, point);
    }
}

/* The point whose slot an access is to, or TWIN_NO_POINT. */
static uint32_t point_of(const twin_follower *f, const twin_op *op)
{
    const twin_vm *vm = f->t.m.vm;
    uint64_t slots =
        vm->regions[TWIN_REGION_FIRST_ARGUMENT + vm->launch->call.arg_count - 1].address;
    uint64_t point = (f->t.item->regs[op->a].bits - slots) / TWIN_SLOT_BYTES;
    return point < f->replay->recording.point_count ? (uint32_t)point : TWIN_NO_POINT;
}

static bool is_watched(const twin_follower *f)
{
    return f->history && !f->history->is_over && !f->t.is_speculative &&
           f->history->item == f->t.item->base->linear;
}

/* A register that two paths have set has the greater of their depths. */
static void set_depth(const twin_follower *f, uint32_t reg, uint8_t depth)
{
    uint8_t *own = &f->item->depths[reg];
    *own = f->t.open_forks && *own > depth ? *own : depth;
}

static void follow_value(twin_follower *f, const twin_op *op, twin_register result)
{
    const twin_bound *bound = &f->t.item->bounds[op->d];
    if (is_watched(f)) {
        twin_history_add(f->history, op, f->t.item->regs, result.bits);
    }
    twin_tracker_value(&f->t, op, result);
    set_depth(f, op->d,
              twin_bound_is_exact(bound)
                  ? 0
                  : twin_depth_of(op, f->item->depths, &(twin_bounded_value){result.bits, *bound}));
}

static void follow_load(twin_follower *f, const twin_op *op)
{
    twin_bounded_item *item = f->t.item;
    uint64_t address = item->regs[op->a].bits;
    bool is_slot = point_of(f, op) != TWIN_NO_POINT;
    if (is_slot) {
        twin_item_set_result(item, op, &f->given);
    } else {
        twin_follower_load(f, op);
    }
    set_depth(f, op->d, f->given_depth);
    if (is_watched(f)) {
        twin_history_load(f->history, op, address, item->regs[op->d].bits, is_slot);
    }
}

/* Gives the operation before the next one. */
static const twin_op *follow_store(twin_follower *f, const twin_op *op)
{
    const twin_bytecode *code = f->t.m.code;
    uint32_t point = point_of(f, op);
    if (is_watched(f)) {
        twin_history_store(f->history, op, f->t.item->regs);
    }
    if (point == TWIN_NO_POINT) {
        twin_follower_store(f, op);
        return op;
    }
    twin_point_kind kind = f->replay->recording.points[point].kind;
    if (is_watched(f)) {
        f->history->operands[point] = f->t.item->regs[op->b].bits;
        f->history->focus = kind == TWIN_POINT_FOCUS ? point : f->history->focus;
    }
    if (kind >= TWIN_POINT_FOCUS || twin_follower_reach(f, op, point)) {
        return op;
    }
    twin_tracker_give_up(&f->t, f->t.item, op);
    f->item->next = UINT32_MAX;
    f->has_lost_item = true;
    return &code->ops[code->op_count - 2];
}

static const twin_op *follow_branch(twin_follower *f, const twin_op *op, bool jumps)
{
    if (f->item->depths[op->a] == TWIN_BLOWN_UP &&
        !twin_bound_is_exact(&f->t.item->bounds[op->a])) {
        twin_follower_skip(f, TWIN_NO_POINT);
    }
    return twin_tracker_branch(&f->t, f->t.item, op, jumps);
}

static const twin_op *follow_other(twin_follower *f, const twin_item *item, const twin_op *op)
{
    if (op->code != TWIN_BC_ATOMIC) {
        return twin_tracker_other(&f->t, item, op);
    }
    twin_follower_atomic(f, op);
    if (op->d && is_watched(f)) {
        twin_history_add(f->history, op, item->regs, item->regs[op->d].bits);
    }
    return op + 1;
}

#define observe_value(f, op, code, result) follow_value(f, op, result)
#define observe_branch(f, base, op, r, jumps) follow_branch(f, op, jumps)
#define observe_load(f, base, op, r, size) follow_load(f, op)
#define observe_store(f, base, op, r, size) ((op) = follow_store(f, op))
#define observe_other follow_other

static void interpret(twin_follower *observer, twin_item *item)
{
    twin_machine *m = &observer->t.m;
#include "emu/vm/interpreter.inc"
}

static void run_item(twin_machine *m, twin_item *item)
{
    twin_follower *f = (twin_follower *)m;
    twin_tracker_enter_item(&f->t, item);
    f->item = &f->items[item->slot];
    if (item->at == m->code->entry) {
        f->item->trace =
            twin_trace_of_item(&f->replay->layout, f->trace, f->selected, item->linear);
        f->item->next = 0;
    }
    f->item->first_stamp = f->item->stamp = ++f->replay->last_stamp;
    interpret(f, item);
    if (item->state == TWIN_ITEM_DONE && f->item->next != UINT32_MAX) {
        twin_follower_finish_item(f);
    }
}

static void start(twin_machine *m)
{
    twin_follower *f = (twin_follower *)m;
    twin_tracker_hooks.start(m);
    f->own_stores = TWIN_NEW_ARRAY(&m->arena, twin_store_shadow, m->own_count);
    f->shifts = TWIN_NEW_ARRAY(&m->arena, uint64_t, m->region_count);
    f->has_shift = TWIN_NEW_ARRAY(&m->arena, bool, m->region_count);
    f->items = TWIN_NEW_ARRAY(&m->arena, twin_followed_item, m->slots);
    for (uint32_t i = 0; i < m->slots; i++) {
        f->items[i].depths = TWIN_NEW_ARRAY(&m->arena, uint8_t, m->code->register_count);
    }
}

static void begin_group(twin_machine *m)
{
    twin_follower *f = (twin_follower *)m;
    twin_tracker_hooks.begin_group(m);
    f->group_stamp = f->epoch_stamp = f->replay->last_stamp + 1;
    f->has_lost_item = f->is_lost = false;
    memset(f->has_shift, 0, m->region_count * sizeof *f->has_shift);
}

static void begin_epoch(twin_follower *f)
{
    f->epoch_stamp = f->replay->last_stamp + 1;
    f->is_lost = f->has_lost_item;
}

static void barrier(twin_machine *m, const twin_item *first, uint64_t fence_flags)
{
    twin_tracker_hooks.barrier(m, first, fence_flags);
    begin_epoch((twin_follower *)m);
}

static void team_barrier(twin_machine *m, const twin_item *first, const twin_item *team,
                         uint32_t count)
{
    (void)first, (void)team, (void)count;
    begin_epoch((twin_follower *)m);
}

twin_status twin_follow(twin_replay *replay, const void *trace, size_t first, size_t end,
                        uint64_t operations, twin_history *history)
{
    static const twin_vm_observer hooks = {start, begin_group, run_item, barrier,
                                           .team_barrier = team_barrier};
    twin_replay_report *report = &replay->report;
    twin_vm_run run = {&replay->vm, &replay->bounds.code, .limits = {.deadline = INFINITY}};
    twin_follower f = {.t.bounds = &replay->bounds, .replay = replay, trace, .history = history};
    twin_machine *m = &f.t.m;
    twin_machine_start(m, &run, &hooks, 0, 1);
    u32 mode = tw_float_mode_swap(TW_FLOAT_MODE);
    for (f.selected = first; f.selected < end && !m->stop && !report->has_departure; f.selected++) {
        run.limits.operations = twin_saturated_sum(m->operations, operations);
        twin_machine_run_group(m, replay->layout.groups[f.selected]);
        report->is_followed = !m->stop && !f.has_lost_item;
        report->groups += report->is_followed;
    }
    tw_float_mode_swap(mode);
    twin_stop stop = m->stop;
    twin_memory_bounds *all = &replay->bounds.results;
    all->unplaced_stores = twin_saturated_sum(all->unplaced_stores, f.t.own.unplaced_stores);
    for (size_t i = 0; f.own_stores && i < m->own_count; i++) {
        twin_store_shadow_release(&f.own_stores[i]);
    }
    twin_tracker_release(&f.t);
    if (stop == TWIN_STOP_MEMORY) {
        return twin_fail_memory();
    }
    if (stop == TWIN_STOP_TIME) {
        return twin_fail(TWIN_ERR_TIMEOUT, "the twin was interrupted");
    }
    return stop && !report->has_departure
               ? twin_fail(TWIN_ERR_UNSUPPORTED, "the twin could not follow them to their end")
               : TWIN_OK;
}
