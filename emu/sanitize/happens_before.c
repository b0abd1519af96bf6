/* The happens-before relation. Accesses are ordered by a barrier that fences their address space;
 * within a sub-group, by its barriers; and by a fence and an atomic on one side with an atomic read
 * on the other. Which atomics those were is not followed, so two unrelated ones can hide a race,
 * but never make one. */
#include "emu/sanitize/shadow_word.h"

enum {
    ORDER_RELEASE = 3 /* and the greater numbers, of memory_order */
};

static twin_item_clocks *clocks(const twin_race_detector *d, const twin_item *item)
{
    return &d->items[item->slot];
}

twin_actor twin_races_actor(const twin_race_detector *d, twin_shadow_word word)
{
    uint64_t low = 0;
    for (uint64_t high = d->m->group; low < high;) {
        uint64_t middle = high - (high - low) / 2;
        if (d->began[middle] <= twin_shadow_clock(word)) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return (twin_actor){low, twin_shadow_item(word), true};
}

static uint32_t tick(twin_race_detector *d)
{
    if (d->clock == d->clock_limit) {
        twin_machine_stop(d->m, d->m->is_parallel ? TWIN_STOP_RESTART : TWIN_STOP_CAPACITY);
        return d->clock;
    }
    return ++d->clock;
}

/* Whether a fence's flags name this kind of memory. */
static bool covers(uint64_t flags, int kind)
{
    return (flags & (kind == TWIN_SHARED_LOCAL ? 1u : 6u)) != 0;
}

void twin_races_fence(twin_race_detector *d, const twin_item *item, uint64_t flags)
{
    uint32_t now = tick(d);
    for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
        clocks(d, item)->fenced[kind] = covers(flags, kind) ? now : clocks(d, item)->fenced[kind];
        d->has_fenced[kind] |= clocks(d, item)->fenced[kind] != 0;
    }
}

void twin_races_barrier(twin_race_detector *d, uint64_t flags)
{
    uint32_t now = tick(d);
    for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
        d->barrier_met[kind] = covers(flags, kind) ? now : d->barrier_met[kind];
    }
    for (uint32_t i = 0; d->m->code->reads_atomics && i < d->m->count; i++) {
        uint32_t acquired = d->items[i].acquired;
        d->group_acquired = acquired > d->group_acquired ? acquired : d->group_acquired;
    }
}

void twin_races_team_barrier(twin_race_detector *d, const twin_item *first, const twin_item *team,
                             uint32_t count)
{
    uint32_t now = tick(d);
    for (const twin_item *item = team; item < team + count; item++) {
        if (item->at != first->at || item->state != TWIN_ITEM_AT_SUB_GROUP_BARRIER) {
            continue;
        }
        uint32_t *met = clocks(d, item)->sub_group_met;
        for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
            met[kind] =
                covers(item->regs[twin_item_pause(d->m, item)->a].bits, kind) ? now : met[kind];
        }
    }
}

void twin_races_begin_group(twin_race_detector *d)
{
    d->group_began = tick(d);
    d->barrier_met[TWIN_SHARED_LOCAL] = d->barrier_met[TWIN_SHARED_GLOBAL] = d->group_began;
    d->group_acquired = 0;
    if (d->began) {
        d->began[d->m->group] = d->group_began;
    }
}

/* The tables are for the whole launch, so they are made only once something is published. */
static void publish(twin_race_detector *d, const twin_item *item)
{
    uint32_t barrier = d->barrier_met[TWIN_SHARED_GLOBAL];
    memcpy(clocks(d, item)->published, clocks(d, item)->fenced, sizeof clocks(d, item)->published);
    if (!clocks(d, item)->fenced[TWIN_SHARED_GLOBAL] && barrier == d->group_began) {
        return;
    }
    d->has_fenced[TWIN_SHARED_GLOBAL] = true;
    if (!d->item_released) {
        d->group_released = calloc(d->m->vm->group_count, sizeof(uint32_t));
        d->item_released = calloc(d->m->vm->group_count, d->m->vm->group_items * sizeof(uint32_t));
    }
    if (twin_machine_has(d->m, d->group_released && d->item_released)) {
        d->group_released[d->m->group] = barrier;
        d->item_released[d->m->group * d->m->vm->group_items + item->linear] =
            clocks(d, item)->fenced[TWIN_SHARED_GLOBAL];
    }
}

void twin_races_atomic(twin_race_detector *d, const twin_item *item, const twin_op *op)
{
    const twin_access_site *site = &d->m->code->sites[op->number];
    if (!d->m->code->reads_atomics) {
        return;
    }
    if (site->writes && item->regs[op->order].bits >= ORDER_RELEASE) {
        twin_races_fence(d, item, UINT64_MAX);
    }
    if (site->writes && !d->m->stop) {
        publish(d, item);
    }
    if (site->result_used) {
        clocks(d, item)->acquired = d->clock;
    }
}

static bool was_published(const twin_race_detector *d, const twin_item *item, twin_shadow_word word,
                          int kind)
{
    uint32_t clock = twin_shadow_clock(word);
    uint32_t acquired = clocks(d, item)->acquired > d->group_acquired ? clocks(d, item)->acquired
                                                                      : d->group_acquired;
    if (acquired <= clock) {
        return false;
    }
    if (kind == TWIN_SHARED_LOCAL) {
        /* Without barriers the work-items share one slot, which a fence may have been in. */
        return d->m->slots > 1 ? d->items[twin_shadow_item(word)].published[kind] > clock
                               : d->has_fenced[kind] && d->clock > clock;
    }
    if (!d->item_released || d->m->stop) {
        return false;
    }
    twin_actor actor = twin_races_actor(d, word);
    return d->group_released[actor.group] > clock ||
           d->item_released[actor.group * d->m->vm->group_items + actor.linear] > clock;
}

twin_access_order twin_races_fine_order(const twin_race_detector *d, const twin_item *item,
                                        const twin_op *op, twin_shadow_word word, int kind)
{
    uint32_t clock = twin_shadow_clock(word);
    uint32_t other = twin_shadow_item(word);
    uint32_t lockstep = d->m->vm->lockstep;
    if (twin_shadow_is_of_group(d, word) && !(word & TWIN_SHADOW_FAR) &&
        other - item->team < d->m->team_size) {
        uint32_t size = d->m->vm->sub_group_size;
        if (clock < clocks(d, item)->sub_group_met[kind] && other / size == item->linear / size) {
            return TWIN_ORDERED;
        }
        if (lockstep && clock < d->clock && other / lockstep == item->linear / lockstep &&
            d->m->code->sites[op->number].is_volatile &&
            d->m->code->sites[twin_shadow_site(word)].is_volatile) {
            return TWIN_ORDERED;
        }
    }
    return was_published(d, item, word, kind) ? TWIN_ORDERED_BY_ATOMICS : TWIN_UNORDERED;
}
