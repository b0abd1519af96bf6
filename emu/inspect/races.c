/* Finds races. Each granule of shared memory remembers who wrote it and who read it. Of several
 * accesses that are not ordered with each other it keeps the first, and that there were more.
 *
 * Accesses are ordered by a barrier that fences their address space; within a sub-group, by its
 * barriers; and by a fence and an atomic on one side with an atomic read on the other. Which
 * atomics those were is not followed, so two unrelated ones can hide a race, but never make one. */
#include "emu/inspect/quick.h"

#include <stdlib.h>

enum {
    CROWD = TWIN_STAMP_MANY | TWIN_STAMP_FAR, /* alone, a stamp that nothing is ordered with */
    WORD_SHIFT = 2,
    MOST_FINE_RECORDS = 1 << 22,
    ORDER_RELEASE = 3 /* and the greater numbers, of memory_order */
};

typedef enum ordering {
    UNORDERED,
    ORDERED,
    BY_ATOMICS /* ordered in this run, perhaps the other way in another */
} ordering;

twin_actor twin_stamp_actor(const twin_machine *m, twin_stamp stamp)
{
    uint64_t low = 0;
    for (uint64_t high = m->group; low < high;) {
        uint64_t middle = high - (high - low) / 2;
        if (m->began[middle] <= twin_stamp_clock(stamp)) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return (twin_actor){low, twin_stamp_item(stamp), true};
}

uint32_t twin_clock_tick(twin_machine *m)
{
    if (m->pass == TWIN_PASS_CHECKS && m->clock == m->clock_limit) {
        twin_machine_stop(m, m->shares ? TWIN_STOP_RESTART : TWIN_STOP_CAPACITY);
        return m->clock;
    }
    return ++m->clock;
}

bool twin_fence_covers(uint64_t flags, int kind)
{
    return (flags & (kind == TWIN_SHARED_LOCAL ? 1u : 6u)) != 0;
}

void twin_race_fence(twin_machine *m, twin_item *item, uint64_t flags)
{
    uint32_t now = twin_clock_tick(m);
    for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
        item->fenced[kind] = twin_fence_covers(flags, kind) ? now : item->fenced[kind];
        m->has_fenced[kind] |= item->fenced[kind] != 0;
    }
}

void twin_race_barrier(twin_machine *m, uint64_t flags)
{
    uint32_t now = twin_clock_tick(m);
    for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
        m->barrier_met[kind] = twin_fence_covers(flags, kind) ? now : m->barrier_met[kind];
    }
}

static uint64_t full_group(const twin_machine *m)
{
    return m->in->range.local[0] * m->in->range.local[1] * m->in->range.local[2];
}

/* The tables are for the whole launch, so they are made only once something is published. */
static void publish(twin_machine *m, twin_item *item)
{
    uint32_t barrier = m->barrier_met[TWIN_SHARED_GLOBAL];
    memcpy(item->published, item->fenced, sizeof item->published);
    if (!item->fenced[TWIN_SHARED_GLOBAL] && barrier == m->group_began) {
        return;
    }
    m->has_fenced[TWIN_SHARED_GLOBAL] = true;
    if (!m->item_released) {
        m->group_released = calloc(m->in->report.groups, sizeof(uint32_t));
        m->item_released = calloc(m->in->report.groups, full_group(m) * sizeof(uint32_t));
    }
    if (twin_machine_has(m, m->group_released && m->item_released)) {
        m->group_released[m->group] = barrier;
        m->item_released[m->group * full_group(m) + item->linear] =
            item->fenced[TWIN_SHARED_GLOBAL];
    }
}

void twin_race_atomic(twin_machine *m, twin_item *item, const twin_op *op, uint64_t order)
{
    const twin_site *site = &m->code->sites[op->number];
    if (!m->code->reads_atomics) {
        return;
    }
    if (site->writes && order >= ORDER_RELEASE) {
        twin_race_fence(m, item, UINT64_MAX);
    }
    if (site->writes && !m->stop) {
        publish(m, item);
    }
    if (site->result_used) {
        item->acquired = m->clock;
    }
}

static bool was_published(const twin_machine *m, const twin_item *item, twin_stamp stamp, int kind)
{
    uint32_t clock = twin_stamp_clock(stamp);
    uint32_t acquired = item->acquired > m->group_acquired ? item->acquired : m->group_acquired;
    if (acquired <= clock) {
        return false;
    }
    if (kind == TWIN_SHARED_LOCAL) {
        /* Without barriers the work-items share one record, which a fence may have been in. */
        return m->together ? m->items[twin_stamp_item(stamp)].published[kind] > clock
                           : m->has_fenced[kind] && m->clock > clock;
    }
    if (!m->item_released || m->stop) {
        return false;
    }
    twin_actor actor = twin_stamp_actor(m, stamp);
    return m->group_released[actor.group] > clock ||
           m->item_released[actor.group * full_group(m) + actor.linear] > clock;
}

static ordering soft_order(const twin_machine *m, const twin_item *item, const twin_op *op,
                           twin_stamp stamp, int kind)
{
    uint32_t clock = twin_stamp_clock(stamp);
    uint32_t other = twin_stamp_item(stamp);
    uint32_t lockstep = m->in->options.lockstep;
    if (twin_stamp_is_of_group(m, stamp) && !(stamp & TWIN_STAMP_FAR) &&
        other - item->team < m->team_size) {
        uint32_t size = m->in->sub_group_size;
        if (clock < item->sub_group_met[kind] && other / size == item->linear / size) {
            return ORDERED;
        }
        if (lockstep && clock < m->clock && other / lockstep == item->linear / lockstep &&
            m->code->sites[op->number].is_volatile &&
            m->code->sites[twin_stamp_site(stamp)].is_volatile) {
            return ORDERED;
        }
    }
    return was_published(m, item, stamp, kind) ? BY_ATOMICS : UNORDERED;
}

static inline ordering order_of(const twin_machine *m, const twin_item *item, const twin_op *op,
                                twin_stamp stamp, int kind)
{
    if (twin_stamp_is_before(m, item, stamp, kind)) {
        return ORDERED;
    }
    return m->orders_softly ? soft_order(m, item, op, stamp, kind) : UNORDERED;
}

static bool acts_atomically(const twin_site *site)
{
    return site->is_atomic || site->feeds_swap;
}

/* Equal for two atomics that give the same result in either order. */
static uint64_t family_of(const twin_machine *m, uint64_t number)
{
    const twin_site *site = &m->code->sites[number];
    if (site->swap == TWIN_SWAP_FLOAT_SUM || site->swap == TWIN_SWAP_TAKE) {
        return TWIN_IR_ATOMIC_FADD;
    }
    return site->inst->op == TWIN_IR_ATOMIC_CMPXCHG ? TWIN_IR_OP_COUNT + number : site->inst->op;
}

/* Two accesses that no barrier orders. */
static void meet(twin_machine *m, const twin_item *item, const twin_op *op, const twin_spot *spot,
                 twin_stamp stamp, ordering order, bool changes)
{
    uint32_t other = twin_stamp_site(stamp);
    const twin_site *earlier = &m->code->sites[other];
    const twin_site *later = &m->code->sites[op->number];
    twin_site_facts *facts[2] = {&m->in->facts[other], &m->in->facts[op->number]};
    if (!earlier->writes && !later->writes) {
        return;
    }
    if (acts_atomically(earlier) && acts_atomically(later)) {
        bool mixed =
            earlier->writes && later->writes && family_of(m, other) != family_of(m, op->number);
        for (int i = 0; i < 2; i++) {
            facts[i]->contended = true;
            facts[i]->mixed |= mixed;
        }
        facts[1]->met = other + 1;
        return;
    }
    if (earlier->writes && later->writes && !earlier->is_atomic && !later->is_atomic && !changes) {
        return;
    }
    if (!twin_machine_can_report(m)) {
        return;
    }
    for (int i = 0; i < 2; i++) {
        /* What a store leaves does not depend on when others read it. */
        facts[i]->unordered |= order == UNORDERED || (i ? earlier : later)->writes;
        facts[i]->raced |= order == UNORDERED;
    }
    twin_actor actor;
    if (order == UNORDERED && facts[1]->told != other + 1) {
        facts[1]->told = other + 1;
        actor = twin_stamp_actor(m, stamp);
        actor.known = actor.group != m->group || actor.linear != item->linear;
        twin_fault_race(m, item, op, spot, other, actor);
    }
}

static void restart_finer(twin_machine *m, twin_storage *storage, unsigned shift)
{
    twin_storage_drop_stamps(storage);
    storage->granule_shift = shift;
    if (storage->space == TWIN_SPACE_LOCAL) {
        m->in->local_granule_shift = shift;
    } else {
        uint64_t most =
            m->in->options.most_records ? m->in->options.most_records : MOST_FINE_RECORDS;
        storage->sharing_shift = 0;
        while (shift + storage->sharing_shift < WORD_SHIFT &&
               storage->size >> (shift + storage->sharing_shift) > most) {
            storage->sharing_shift++;
        }
    }
    twin_machine_stop(m, TWIN_STOP_RESTART);
}

/* Whether the storage has records that are fine enough for this access. */
static inline bool can_record(twin_machine *m, const twin_op *op, const twin_spot *spot)
{
    twin_storage *storage = spot->storage;
    unsigned shift = (unsigned)__builtin_ctzll(spot->index | op->shift);
    if (shift < storage->granule_shift && twin_machine_is_alone(m)) {
        restart_finer(m, storage, shift);
    }
    return !m->stop && (storage->writes || twin_machine_has(m, twin_storage_add_stamps(storage)));
}

/* What two groups have read belongs to neither, so that no barrier of either hides the other. */
static void record_shared_read(const twin_machine *m, const twin_item *item, const twin_op *op,
                               twin_stamp *kept)
{
    twin_stamp seen = __atomic_load_n(kept, __ATOMIC_SEQ_CST);
    twin_stamp next = order_of(m, item, op, seen, TWIN_SHARED_GLOBAL) == ORDERED
                          ? twin_stamp_make(m, item, op)
                      : twin_stamp_is_of_group(m, seen) ? twin_stamp_join(m, item, seen)
                                                        : CROWD;
    if (next != seen && !__atomic_compare_exchange_n(kept, &seen, next, false, __ATOMIC_SEQ_CST,
                                                     __ATOMIC_SEQ_CST)) {
        __atomic_store_n(kept, CROWD, __ATOMIC_SEQ_CST);
    }
}

/* Each side leaves its own record before it looks at the other's, so of two that race at least one
 * notices. */
bool twin_race_record_shared(const twin_machine *m, const twin_item *item, const twin_op *op,
                             const twin_spot *spot, bool writes)
{
    const twin_storage *storage = spot->storage;
    if (!storage->writes || !(writes || storage->tracks_reads) ||
        (unsigned)__builtin_ctzll(spot->index | op->shift) < storage->granule_shift) {
        return false;
    }
    const twin_stamp *others = writes ? storage->reads : storage->writes;
    twin_entries entries = twin_storage_entries(storage, spot->index, op->shift);
    bool clean = true;
    for (uint64_t at = entries.first; at < entries.end; at++) {
        if (writes) {
            twin_stamp before = __atomic_exchange_n(&storage->writes[at],
                                                    twin_stamp_make(m, item, op), __ATOMIC_SEQ_CST);
            clean &= order_of(m, item, op, before, TWIN_SHARED_GLOBAL) == ORDERED;
        } else {
            record_shared_read(m, item, op, &storage->reads[at]);
        }
        twin_stamp other =
            storage->tracks_reads ? __atomic_load_n(&others[at], __ATOMIC_SEQ_CST) : 0;
        clean &= order_of(m, item, op, other, TWIN_SHARED_GLOBAL) == ORDERED;
    }
    return clean;
}

void twin_race_read(twin_machine *m, const twin_item *item, const twin_op *op,
                    const twin_spot *spot)
{
    twin_storage *storage = spot->storage;
    if (m->shares && storage->space != TWIN_SPACE_LOCAL) {
        twin_machine_stop(m, twin_race_record_shared(m, item, op, spot, false) ? TWIN_RUNNING
                                                                               : TWIN_STOP_RESTART);
        return;
    }
    if (acts_atomically(&m->code->sites[op->number])) {
        twin_race_write(m, item, op, spot, false);
        return;
    }
    if (!storage->tracks_reads && !storage->writes) {
        storage->read_untracked = true;
        return;
    }
    storage->tracks_reads = true;
    if (!can_record(m, op, spot)) {
        return;
    }
    int kind = storage->space != TWIN_SPACE_LOCAL;
    twin_entries entries = twin_storage_entries(storage, spot->index, op->shift);
    for (uint64_t at = entries.first; at < entries.end; at++) {
        ordering order = order_of(m, item, op, storage->writes[at], kind);
        if (order != ORDERED) {
            meet(m, item, op, spot, storage->writes[at], order, false);
        }
        if (order_of(m, item, op, storage->reads[at], kind) != UNORDERED) {
            storage->reads[at] = twin_stamp_make(m, item, op);
        } else {
            storage->reads[at] = twin_stamp_join(m, item, storage->reads[at]);
        }
    }
}

/* An atomic is about to replace the record of a plain store, which other atomics can still race
 * with. That goes among the reads, where they look too. */
static void keep_plain_store(const twin_machine *m, const twin_item *item, twin_storage *storage,
                             uint64_t at, int kind)
{
    twin_stamp stamp = storage->writes[at];
    if (stamp && !acts_atomically(&m->code->sites[twin_stamp_site(stamp)]) &&
        twin_stamp_is_before(m, item, storage->reads[at], kind)) {
        storage->tracks_reads = true;
        storage->reads[at] = stamp;
    }
}

void twin_race_write(twin_machine *m, const twin_item *item, const twin_op *op,
                     const twin_spot *spot, bool changes)
{
    twin_storage *storage = spot->storage;
    if (m->shares && storage->space != TWIN_SPACE_LOCAL) {
        twin_machine_stop(m, twin_race_record_shared(m, item, op, spot, true) ? TWIN_RUNNING
                                                                              : TWIN_STOP_RESTART);
        return;
    }
    if (!twin_quick_note_store(m, storage)) {
        if (twin_machine_is_alone(m)) {
            m->in->views[spot->view - m->views].is_mixed = true;
            twin_machine_stop(m, TWIN_STOP_RESTART);
        }
        return;
    }
    if (acts_atomically(&m->code->sites[op->number]) &&
        twin_quick_record_atomic(m, item, op, spot)) {
        return;
    }
    if (storage->read_untracked) {
        storage->tracks_reads = true;
        twin_machine_stop(m, TWIN_STOP_RESTART);
    }
    if (!can_record(m, op, spot)) {
        return;
    }
    int kind = storage->space != TWIN_SPACE_LOCAL;
    bool writes = m->code->sites[op->number].writes;
    twin_entries entries = twin_storage_entries(storage, spot->index, op->shift);
    for (uint64_t at = entries.first; at < entries.end; at++) {
        twin_stamp *kept = &storage->writes[at];
        ordering order =
            storage->tracks_reads ? order_of(m, item, op, storage->reads[at], kind) : ORDERED;
        if (order != ORDERED) {
            meet(m, item, op, spot, storage->reads[at], order, changes);
        }
        order = order_of(m, item, op, *kept, kind);
        if (order != ORDERED) {
            meet(m, item, op, spot, *kept, order, changes);
        }
        if (order == ORDERED && acts_atomically(&m->code->sites[op->number])) {
            keep_plain_store(m, item, storage, at, kind);
        }
        if (order != UNORDERED) {
            *kept = twin_stamp_make(m, item, op);
        } else if (writes && !m->code->sites[twin_stamp_site(*kept)].writes) {
            *kept = twin_stamp_make(m, item, op) | CROWD;
        } else {
            *kept = twin_stamp_join(m, item, *kept);
        }
    }
}
