/* Runs one group. Each work-item goes as far as it can before the next starts, so nothing runs in
 * lock-step unless that is asked for. */
#include "emu/vm/batch.h"

static const twin_loop_counter NEW_LOOP = {.next_look = 4096};

const twin_op *twin_machine_control(twin_machine *m, twin_item *item, const twin_op *op)
{
    switch (op->code) {
    case TWIN_BC_ENTER:
        item->iterations[op->depth] = 0;
        return op + 1;
    case TWIN_BC_CALL:
        m->operations += op->scale;
        item->regs[op->d].bits = twin_op_index(m, op) + 1;
        return m->code->ops + op->c;
    case TWIN_BC_RETURN:
        return m->code->ops + item->regs[op->a].bits;
    default:
        item->at = twin_op_index(m, op) + 1;
        item->state = op->code == TWIN_BC_BARRIER             ? TWIN_ITEM_AT_BARRIER
                      : op->code == TWIN_BC_SUB_GROUP_BARRIER ? TWIN_ITEM_AT_SUB_GROUP_BARRIER
                      : op->code == TWIN_BC_YIELD             ? TWIN_ITEM_AT_YIELD
                                                              : TWIN_ITEM_DONE;
        return NULL;
    }
}

static uint32_t in_order(const twin_machine *m, uint32_t index, uint32_t count)
{
    return m->run->backwards ? count - 1 - index : index;
}

static void begin_item(const twin_machine *m, twin_item *item, uint32_t linear)
{
    uint32_t row = m->size[0] == m->count ? 0 : linear / m->size[0];
    *item = (twin_item){
        .regs = item->regs,
        .private_offset = item->private_offset,
        .slot = item->slot,
        .at = m->code->entry,
        .linear = linear,
        .team = m->team_size == 1 ? linear : linear - linear % m->team_size,
        .id = {linear - row * m->size[0], row ? row % m->size[1] : 0, row ? row / m->size[1] : 0}};
}

void twin_machine_begin_group(twin_machine *m, uint64_t group)
{
    const twin_range *range = &m->vm->range;
    m->group = group;
    for (int d = 0; d < 3; d++) {
        m->group_id[d] = group % m->vm->groups[d];
        group /= m->vm->groups[d];
        m->first_id[d] = range->offset[d] + m->group_id[d] * range->local[d];
        uint64_t left = range->global[d] - m->group_id[d] * range->local[d];
        m->size[d] = (uint32_t)(left < range->local[d] ? left : range->local[d]);
    }
    m->count = m->size[0] * m->size[1] * m->size[2];
    m->group_loop = NEW_LOOP;
    m->operations += m->count * (m->code->op_count - m->code->entry);
    for (uint32_t linear = 0; linear < m->count && linear < m->slots; linear++) {
        begin_item(m, &m->items[linear], linear);
    }
    m->observer->begin_group(m);
}

static void run_item(twin_machine *m, twin_item *item)
{
    m->item_loop = NEW_LOOP;
    m->observer->run_item(m, item);
    twin_machine_check_limits(m);
}

/* Counts a pause that `item` and others are at. False if they are not to go on. */
static bool count_pause(twin_machine *m, const twin_item *item)
{
    return ++m->group_loop.iterations < m->group_loop.next_look ||
           twin_machine_check_loop(m, &m->group_loop, item, twin_item_pause(m, item),
                                   m->team_size > 1 ? m->team_size : m->count);
}

const twin_item *twin_machine_release_team(twin_machine *m, twin_item *team, uint32_t count)
{
    const twin_item *first = NULL;
    for (twin_item *item = team; item < team + count; item++) {
        bool waits =
            item->state == TWIN_ITEM_AT_SUB_GROUP_BARRIER || item->state == TWIN_ITEM_AT_YIELD;
        first = waits && (!first || item->at < first->at) ? item : first;
    }
    if (!first) {
        return NULL;
    }
    if (m->observer->team_barrier) {
        m->observer->team_barrier(m, first, team, count);
    }
    for (twin_item *item = team; item < team + count; item++) {
        if (item->at == first->at && item->state != TWIN_ITEM_STUCK) {
            item->state = TWIN_ITEM_READY;
        }
    }
    return first;
}

static void run_team(twin_machine *m, twin_item *team, uint32_t count)
{
    const twin_item *released = NULL;
    do {
        for (uint32_t i = 0; i < count && !m->stop; i++) {
            twin_item *item = &team[in_order(m, i, count)];
            if (item->state == TWIN_ITEM_READY) {
                run_item(m, item);
            }
        }
        released = (m->vm->uses_sub_groups || m->vm->lockstep) && !m->stop
                       ? twin_machine_release_team(m, team, count)
                       : NULL;
    } while (released && count_pause(m, released));
}

bool twin_machine_release_group(twin_machine *m)
{
    const twin_item *first = NULL;
    uint64_t flags = UINT64_MAX;
    for (twin_item *item = m->items; item < m->items + m->count; item++) {
        if (item->state != TWIN_ITEM_AT_BARRIER && item->state != TWIN_ITEM_DONE) {
            return false;
        }
        if (item->state == TWIN_ITEM_AT_BARRIER) {
            first = first ? first : item;
            flags &= item->regs[twin_item_pause(m, item)->a].bits;
        }
    }
    if (!first || !count_pause(m, first)) {
        return false;
    }
    m->observer->barrier(m, first, flags);
    for (twin_item *item = m->items; item < m->items + m->count; item++) {
        item->state = item->state == TWIN_ITEM_DONE ? TWIN_ITEM_DONE : TWIN_ITEM_READY;
    }
    return true;
}

static void run_together(twin_machine *m)
{
    uint32_t size = m->vm->uses_sub_groups || m->vm->lockstep ? m->team_size : m->count;
    uint32_t teams = (m->count + size - 1) / size;
    do {
        for (uint32_t i = 0; i < teams && !m->stop; i++) {
            uint32_t first = in_order(m, i, teams) * size;
            run_team(m, m->items + first, m->count - first < size ? m->count - first : size);
        }
    } while (!m->stop && twin_machine_release_group(m));
}

void twin_machine_run_group(twin_machine *m, uint64_t group)
{
    twin_machine_begin_group(m, group);
    if (m->batches) {
        twin_batches_run(m);
    } else if (m->code->pauses || m->vm->lockstep) {
        run_together(m);
    } else {
        for (uint32_t i = 0; i < m->count && !m->stop; i++) {
            begin_item(m, m->items, in_order(m, i, m->count));
            run_item(m, m->items);
        }
    }
    if (m->observer->end_group && !m->stop) {
        m->observer->end_group(m);
    }
}
