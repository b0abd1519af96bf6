/* Gives one thread what it needs to run groups: registers, private memory and local memory. */
#include "emu/inspect/batch.h"

#include "core/range.h"

#include <stdlib.h>

static uint64_t argument_value(const twin_inspection *in, size_t index)
{
    const twin_arg *arg = &in->launch->call.args[index];
    const twin_view *view = &in->views[TWIN_VIEW_FIRST_ARGUMENT + index];
    twin_ir_type type = in->ir->kernels[in->kernel].entry->params[index]->type;
    if (arg->kind == TWIN_PARAM_SAMPLER) {
        return arg->sampler;
    }
    if (type != TWIN_IR_PTR) {
        return twin_bytes_read(arg->value, twin_ir_type_size(type));
    }
    return view->storage || arg->kind == TWIN_PARAM_LOCAL ? view->address : 0;
}

static twin_storage *add_own(twin_machine *m, twin_space space, uint64_t size)
{
    twin_storage *storage = &m->own[m->own_count++];
    *storage = (twin_storage){.size = size, .space = space, .tracks_reads = true};
    bool made = twin_storage_own(storage) && twin_storage_add_state(storage) &&
                (m->pass != TWIN_PASS_BOUNDS || twin_storage_add_ranges(storage));
    if (!made) {
        twin_arena_escape(&m->arena, twin_fail_memory());
    }
    return storage;
}

static uint64_t private_slots(const twin_machine *m)
{
    uint64_t items = twin_range_group_items(&m->in->range);
    if (m->in->in_batches) {
        return m->code->pauses || items < TWIN_BATCH_LANES ? items : TWIN_BATCH_LANES;
    }
    return m->slots;
}

static void add_storages(twin_machine *m)
{
    const twin_inspection *in = m->in;
    m->view_count = in->view_count;
    m->views = twin_arena_copy(&m->arena, in->views, in->view_count * sizeof(twin_view));
    m->own = TWIN_NEW_ARRAY(&m->arena, twin_storage, in->view_count + 1);
    twin_storage *privates = add_own(m, TWIN_SPACE_PRIVATE, in->private_bytes * private_slots(m));
    for (size_t i = 0; i < m->view_count; i++) {
        twin_view *view = &m->views[i];
        if (view->space == TWIN_SPACE_PRIVATE) {
            view->storage = privates;
        } else if (view->space == TWIN_SPACE_LOCAL) {
            view->storage = add_own(m, TWIN_SPACE_LOCAL, view->size);
            view->storage->races = i != TWIN_VIEW_SCRATCH;
            view->storage->granule_shift = in->local_granule_shift;
        }
    }
}

static void add_items(twin_machine *m)
{
    const twin_code *code = m->code;
    size_t count = code->register_count;
    twin_register *regs = TWIN_NEW_ARRAY(&m->arena, twin_register, count * m->slots);
    for (size_t i = 0; i < code->constant_count; i++) {
        regs[code->constants[i].reg].bits = code->constants[i].bits;
    }
    for (size_t i = 0; i < m->in->launch->call.arg_count; i++) {
        regs[code->arguments[i]].bits = argument_value(m->in, i);
    }
    m->items = TWIN_NEW_ARRAY(&m->arena, twin_item, m->slots);
    for (uint32_t slot = 0; slot < m->slots; slot++) {
        twin_item *item = &m->items[slot];
        item->regs = memmove(regs + slot * count, regs, count * sizeof *regs);
        item->private_offset = slot * m->in->private_bytes;
        if (m->pass == TWIN_PASS_BOUNDS) {
            item->bounds = TWIN_NEW_ARRAY(&m->arena, twin_bound, count);
            item->doubts = TWIN_NEW_ARRAY(&m->arena, bool, code->fork_count);
        }
    }
    m->item_watch.snapshot = TWIN_NEW_ARRAY(&m->arena, twin_register, count);
    m->group_watch.snapshot = TWIN_NEW_ARRAY(&m->arena, twin_register, count * m->slots);
}

static void prepare(twin_machine *m)
{
    const twin_inspection *in = m->in;
    const uint64_t *local = in->range.local;
    uint32_t lockstep = in->options.lockstep;
    uint32_t sub_group = in->uses_sub_groups ? in->sub_group_size : 1;
    m->together = (m->code->pauses || lockstep) && !in->in_batches;
    m->slots = m->together ? (uint32_t)(local[0] * local[1] * local[2]) : 1;
    m->team_size = lockstep > sub_group ? lockstep : sub_group;
    m->orders_softly = m->team_size > 1 || m->code->reads_atomics;
    m->bounds_quickly = twin_quick_bounds_suit(&in->freedom) && !m->code->has_atomics;
    m->told = TWIN_NEW_ARRAY(&m->arena, uint32_t, m->code->op_count);
    if (m->pass == TWIN_PASS_CHECKS && !m->shares) {
        m->began = TWIN_NEW_ARRAY(&m->arena, uint32_t, in->report.groups);
    }
    add_storages(m);
    add_items(m);
    if (in->in_batches) {
        twin_batches_make(m);
    }
    if (m->pass == TWIN_PASS_BOUNDS) {
        twin_detours_make(m);
    }
}

bool twin_machine_start(twin_machine *m, twin_inspection *in, twin_pass pass, bool shares)
{
    jmp_buf escape;
    *m = (twin_machine){.in = in,
                        .code = &in->code,
                        .pass = pass,
                        .shares = shares,
                        .clock_limit = INT32_MAX,
                        .arena.escape = &escape};
    if (setjmp(escape)) {
        m->stop = TWIN_STOP_MEMORY;
    } else {
        prepare(m);
    }
    m->arena.escape = NULL;
    return m->stop == TWIN_RUNNING;
}

void twin_machine_release(twin_machine *m)
{
    for (size_t i = 0; i < m->own_count; i++) {
        twin_storage_reset(&m->own[i]);
    }
    free(m->group_released);
    free(m->item_released);
    twin_arena_release(&m->arena);
}

bool twin_machine_has(twin_machine *m, bool allocated)
{
    m->stop = allocated ? m->stop : TWIN_STOP_MEMORY;
    return allocated;
}

bool twin_machine_is_alone(twin_machine *m)
{
    m->stop = m->shares && !m->stop ? TWIN_STOP_RESTART : m->stop;
    return !m->shares;
}

bool twin_machine_can_report(twin_machine *m)
{
    if (twin_machine_is_alone(m) && m->batches) {
        m->in->in_batches = false;
        m->stop = m->stop ? m->stop : TWIN_STOP_RESTART;
    }
    return !m->shares && !m->batches;
}
