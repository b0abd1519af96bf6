/* Runs one group. Each work-item goes as far as it can before the next starts, so nothing runs in
 * lock-step unless that is asked for. A team is a sub-group, or those that run in lock-step. */
#include "emu/inspect/machine.h"

static uint32_t in_turn(const twin_machine *m, uint32_t index, uint32_t count)
{
    return m->pass == TWIN_PASS_BACKWARDS ? count - 1 - index : index;
}

static void begin_item(const twin_machine *m, twin_item *item, uint32_t linear)
{
    uint32_t row = m->size[0] == m->count ? 0 : linear / m->size[0];
    *item = (twin_item){
        .regs = item->regs,
        .private_offset = item->private_offset,
        .bounds = item->bounds,
        .doubts = item->doubts,
        .at = m->code->entry,
        .linear = linear,
        .team = m->team_size == 1 ? linear : linear - linear % m->team_size,
        .id = {linear - row * m->size[0], row ? row % m->size[1] : 0, row ? row / m->size[1] : 0}};
}

static void begin_group(twin_machine *m, uint64_t group)
{
    const twin_range *range = &m->in->range;
    m->group = group;
    for (int d = 0; d < 3; d++) {
        m->group_id[d] = group % m->in->groups[d];
        group /= m->in->groups[d];
        m->first_id[d] = range->offset[d] + m->group_id[d] * range->local[d];
        uint64_t left = range->global[d] - m->group_id[d] * range->local[d];
        m->size[d] = (uint32_t)(left < range->local[d] ? left : range->local[d]);
    }
    m->count = m->size[0] * m->size[1] * m->size[2];
    m->group_began = twin_clock_tick(m);
    m->barrier_met[TWIN_SHARED_LOCAL] = m->barrier_met[TWIN_SHARED_GLOBAL] = m->group_began;
    m->group_acquired = 0;
    m->local_blurred = false;
    m->group_strayed = 0;
    m->credit = 0;
    if (m->began) {
        m->began[m->group] = m->group_began;
    }
    for (size_t i = 1; i < m->own_count; i++) {
        memset(m->own[i].state, TWIN_BYTE_UNSET, m->own[i].size);
    }
    twin_watch_start(m, &m->group_watch);
    m->operations += m->count * (m->code->op_count - m->code->entry);
}

static void run_item(twin_machine *m, twin_item *item)
{
    twin_item_run(m, item);
    if (m->waiter.polled) {
        twin_progress_settle(m, false);
    }
    twin_progress_charge(m);
}

static uint64_t fence_flags(const twin_machine *m, const twin_item *item)
{
    return item->regs[m->code->ops[item->at - 1].a].bits;
}

/* Lets those of a team go on who wait at the earliest point, and gives one of them, or NULL. */
static const twin_item *release_team(twin_machine *m, twin_item *team, uint32_t count)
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
    uint32_t now = twin_clock_tick(m);
    for (twin_item *item = team; item < team + count; item++) {
        if (item->at != first->at || item->state == TWIN_ITEM_STUCK) {
            continue;
        }
        for (int kind = 0; item->state != TWIN_ITEM_AT_YIELD && kind < TWIN_SHARED_KINDS; kind++) {
            item->sub_group_met[kind] =
                twin_fence_covers(fence_flags(m, item), kind) ? now : item->sub_group_met[kind];
        }
        item->state = TWIN_ITEM_READY;
    }
    return first;
}

static void run_team(twin_machine *m, twin_item *team, uint32_t count)
{
    const twin_item *released = NULL;
    do {
        for (uint32_t i = 0; i < count && !m->stop; i++) {
            twin_item *item = &team[in_turn(m, i, count)];
            if (item->state == TWIN_ITEM_READY) {
                run_item(m, item);
            }
        }
        released = (m->in->uses_sub_groups || m->in->options.lockstep) && !m->stop
                       ? release_team(m, team, count)
                       : NULL;
    } while (released && twin_progress_group(m, released));
}

/* Whether two work-items are at one barrier, in the same turn of each loop around it. */
static bool are_together(const twin_machine *m, const twin_item *a, const twin_item *b)
{
    bool together = a->at == b->at;
    for (unsigned depth = m->code->ops[a->at - 1].depth; depth > 0; depth--) {
        together &= a->turns[depth] == b->turns[depth];
    }
    return together;
}

/* Whether the group goes on past a barrier. Those at one go on even if others are elsewhere. */
static bool release_group(twin_machine *m)
{
    const twin_item *first = NULL;
    uint64_t flags = UINT64_MAX;
    for (twin_item *item = m->items; item < m->items + m->count; item++) {
        if (item->state != TWIN_ITEM_AT_BARRIER && item->state != TWIN_ITEM_DONE) {
            return false;
        }
        if (item->state == TWIN_ITEM_AT_BARRIER) {
            first = first ? first : item;
            flags &= fence_flags(m, item);
        }
    }
    if (!first || !twin_progress_group(m, first)) {
        return false;
    }
    twin_race_barrier(m, flags);
    for (twin_item *item = m->items; item < m->items + m->count; item++) {
        if (!are_together(m, first, item)) {
            twin_fault_divergence(m, first, item);
        }
        m->group_acquired = item->acquired > m->group_acquired ? item->acquired : m->group_acquired;
        m->group_strayed |= item->strayed;
        item->state = item->state == TWIN_ITEM_DONE ? TWIN_ITEM_DONE : TWIN_ITEM_READY;
    }
    return true;
}

static void run_together(twin_machine *m)
{
    uint32_t size = m->in->uses_sub_groups || m->in->options.lockstep ? m->team_size : m->count;
    uint32_t teams = (m->count + size - 1) / size;
    for (uint32_t linear = 0; linear < m->count; linear++) {
        begin_item(m, &m->items[linear], linear);
    }
    do {
        for (uint32_t i = 0; i < teams && !m->stop; i++) {
            uint32_t first = in_turn(m, i, teams) * size;
            run_team(m, m->items + first, m->count - first < size ? m->count - first : size);
        }
    } while (!m->stop && release_group(m));
}

void twin_group_run(twin_machine *m, uint64_t group)
{
    begin_group(m, group);
    if (m->batches) {
        twin_batches_run(m);
        return;
    }
    if (m->together) {
        run_together(m);
    }
    for (uint32_t i = 0; !m->together && i < m->count && !m->stop; i++) {
        begin_item(m, m->items, in_turn(m, i, m->count));
        run_item(m, m->items);
    }
    if (!m->stop && m->waiter.polled && m->waiter.polled->space == TWIN_SPACE_LOCAL) {
        twin_progress_settle(m, true);
    }
}
