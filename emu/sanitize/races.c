/* Holds each access against the shadow words of the earlier ones. */
#include "emu/sanitize/races_inline.h"

enum {
    MANY_GROUPS =
        TWIN_SHADOW_MANY | TWIN_SHADOW_FAR /* alone, a word that nothing is ordered with */
};

static inline twin_access_order order_of(const twin_race_detector *d, const twin_item *item,
                                         const twin_op *op, twin_shadow_word word, int kind)
{
    if (twin_shadow_is_before(d, item, word, kind)) {
        return TWIN_ORDERED;
    }
    return d->has_fine_order ? twin_races_fine_order(d, item, op, word, kind) : TWIN_UNORDERED;
}

static bool acts_atomically(const twin_access_site *site)
{
    return site->is_atomic || site->feeds_swap;
}

/* Equal for two atomics that give the same result in either order. */
static uint64_t family_of(const twin_race_detector *d, uint64_t number)
{
    const twin_access_site *site = &d->m->code->sites[number];
    if (site->swap == TWIN_CAS_FLOAT_SUM || site->swap == TWIN_CAS_TAKE) {
        return TWIN_IR_ATOMIC_FADD;
    }
    return site->inst->op == TWIN_IR_ATOMIC_CMPXCHG ? TWIN_IR_OP_COUNT + number : site->inst->op;
}

static void report(twin_race_detector *d, const twin_item *item, const twin_op *op,
                   const twin_location *where, twin_shadow_word word)
{
    twin_machine *m = d->m;
    const twin_access_site *earlier = &m->code->sites[twin_shadow_site(word)];
    const twin_access_site *later = &m->code->sites[op->number];
    const uint64_t key[] = {op->number, twin_shadow_site(word),
                            (uint64_t)(where->region - m->regions)};
    if (!twin_faults_is_new(d->faults, m, key, sizeof key)) {
        return;
    }
    twin_actor other = twin_races_actor(d, word);
    bool one_group = other.group == m->group;
    other.known = !one_group || other.linear != item->linear;
    twin_fault fault = {.kind = TWIN_FINDING_DATA_RACE,
                        .variable = where->region->name,
                        .sites = {twin_faults_access(d->faults, m, later, twin_item_actor(m, item)),
                                  twin_faults_access(d->faults, m, earlier, other)},
                        .site_count = 2,
                        .is_volatile = one_group && earlier->is_volatile && later->is_volatile};
    twin_faults_add(d->faults, m, fault, "data race on %s: %s",
                    twin_faults_name(d->faults, m, where->region, where->offset),
                    !one_group ? "a barrier cannot order two groups"
                    : where->region->space == TWIN_SPACE_LOCAL
                        ? "no barrier with CLK_LOCAL_MEM_FENCE lies between the accesses"
                        : "no barrier with CLK_GLOBAL_MEM_FENCE lies between the accesses");
}

/* Two accesses to one granule that no barrier orders. */
static void conflict(twin_race_detector *d, const twin_item *item, const twin_op *op,
                     const twin_location *where, twin_shadow_word word, twin_access_order order,
                     bool changes)
{
    uint32_t other = twin_shadow_site(word);
    const twin_access_site *earlier = &d->m->code->sites[other];
    const twin_access_site *later = &d->m->code->sites[op->number];
    twin_site_facts *facts[2] = {&d->history->facts[other], &d->history->facts[op->number]};
    if (!earlier->writes && !later->writes) {
        return;
    }
    if (acts_atomically(earlier) && acts_atomically(later)) {
        bool mixed =
            earlier->writes && later->writes && family_of(d, other) != family_of(d, op->number);
        for (int i = 0; i < 2; i++) {
            facts[i]->contended = true;
            facts[i]->mixed |= mixed;
        }
        d->history->last_contended[op->number] = other + 1;
        return;
    }
    if (earlier->writes && later->writes && !earlier->is_atomic && !later->is_atomic && !changes) {
        return;
    }
    if (!twin_machine_require_singly(d->m)) {
        return;
    }
    for (int i = 0; i < 2; i++) {
        /* What a store leaves does not depend on when others read it. */
        facts[i]->unordered |= order == TWIN_UNORDERED || (i ? earlier : later)->writes;
        facts[i]->raced |= order == TWIN_UNORDERED;
    }
    if (order == TWIN_UNORDERED && d->history->last_raced[op->number] != other + 1) {
        d->history->last_raced[op->number] = other + 1;
        report(d, item, op, where, word);
    }
}

static inline bool can_record(twin_race_detector *d, const twin_op *op, const twin_location *where)
{
    return (!d->m->stop &&
            twin_races_covers(d->shadows[where->memory->id], where->index, op->shift)) ||
           twin_races_make_words(d, op, where);
}

/* What two groups have read belongs to neither, so that no barrier of either hides the other. */
static void record_parallel_read(const twin_race_detector *d, const twin_item *item,
                                 const twin_op *op, twin_shadow_word *kept)
{
    twin_shadow_word seen = __atomic_load_n(kept, __ATOMIC_SEQ_CST);
    twin_shadow_word next = order_of(d, item, op, seen, TWIN_SHARED_GLOBAL) == TWIN_ORDERED
                                ? twin_shadow_make(d, item, op)
                            : twin_shadow_is_of_group(d, seen) ? twin_shadow_join(d, item, seen)
                                                               : MANY_GROUPS;
    if (next != seen && !__atomic_compare_exchange_n(kept, &seen, next, false, __ATOMIC_SEQ_CST,
                                                     __ATOMIC_SEQ_CST)) {
        __atomic_store_n(kept, MANY_GROUPS, __ATOMIC_SEQ_CST);
    }
}

/* Each side leaves its own word before it looks at the other's, so of two that race at least one
 * notices. */
void twin_races_record_parallel(const twin_race_detector *d, const twin_item *item,
                                const twin_op *op, const twin_race_shadow *shadow, uint64_t index,
                                bool writes)
{
    if (!shadow->writes || !(writes || shadow->tracks_reads) ||
        (unsigned)__builtin_ctzll(index | op->shift) < shadow->granule_shift) {
        twin_machine_require_serial(d->m);
        return;
    }
    const twin_shadow_word *others = writes ? shadow->reads : shadow->writes;
    twin_shadow_span entries = twin_shadow_entries(shadow, index, op->shift);
    bool clean = true;
    for (uint64_t at = entries.first; at < entries.end; at++) {
        if (writes) {
            twin_shadow_word before = __atomic_exchange_n(
                &shadow->writes[at], twin_shadow_make(d, item, op), __ATOMIC_SEQ_CST);
            clean &= order_of(d, item, op, before, TWIN_SHARED_GLOBAL) == TWIN_ORDERED;
        } else {
            record_parallel_read(d, item, op, &shadow->reads[at]);
        }
        twin_shadow_word other =
            shadow->tracks_reads ? __atomic_load_n(&others[at], __ATOMIC_SEQ_CST) : 0;
        clean &= order_of(d, item, op, other, TWIN_SHARED_GLOBAL) == TWIN_ORDERED;
    }
    twin_machine_stop(d->m, clean ? TWIN_RUNNING : TWIN_STOP_RESTART);
}

void twin_races_read(twin_race_detector *d, const twin_item *item, const twin_op *op,
                     const twin_location *where)
{
    twin_race_shadow *shadow = d->shadows[where->memory->id];
    if (!shadow || shadow->read_untracked) {
        return;
    }
    if (twin_races_is_parallel(d->m, shadow)) {
        twin_races_record_parallel(d, item, op, shadow, where->index, false);
        return;
    }
    if (acts_atomically(&d->m->code->sites[op->number])) {
        twin_races_write(d, item, op, where, false);
        return;
    }
    if (!shadow->tracks_reads && !shadow->writes) {
        shadow->read_untracked = true;
        return;
    }
    shadow->tracks_reads = true;
    if (!can_record(d, op, where)) {
        return;
    }
    int kind = shadow->kind;
    twin_shadow_span entries = twin_shadow_entries(shadow, where->index, op->shift);
    for (uint64_t at = entries.first; at < entries.end; at++) {
        twin_access_order order = order_of(d, item, op, shadow->writes[at], kind);
        if (order != TWIN_ORDERED) {
            conflict(d, item, op, where, shadow->writes[at], order, false);
        }
        if (order_of(d, item, op, shadow->reads[at], kind) != TWIN_UNORDERED) {
            shadow->reads[at] = twin_shadow_make(d, item, op);
        } else {
            shadow->reads[at] = twin_shadow_join(d, item, shadow->reads[at]);
        }
    }
}

/* An atomic is about to replace the word of a plain store, which other atomics can still race
 * with. That goes among the reads, where they look too. */
static void keep_plain_store(const twin_race_detector *d, const twin_item *item,
                             twin_race_shadow *shadow, uint64_t at, int kind)
{
    twin_shadow_word word = shadow->writes[at];
    if (word && !acts_atomically(&d->m->code->sites[twin_shadow_site(word)]) &&
        twin_shadow_is_before(d, item, shadow->reads[at], kind)) {
        shadow->tracks_reads = true;
        shadow->reads[at] = word;
    }
}

void twin_races_write(twin_race_detector *d, const twin_item *item, const twin_op *op,
                      const twin_location *where, bool changes)
{
    twin_race_shadow *shadow = d->shadows[where->memory->id];
    if (!shadow) {
        return;
    }
    if (twin_races_is_parallel(d->m, shadow)) {
        twin_races_record_parallel(d, item, op, shadow, where->index, true);
        return;
    }
    if (!twin_races_note_store(d, shadow)) {
        if (twin_machine_require_serial(d->m)) {
            d->history->shadows[where->memory->id].is_mixed = true;
            twin_machine_stop(d->m, TWIN_STOP_RESTART);
        }
        return;
    }
    if (acts_atomically(&d->m->code->sites[op->number]) &&
        twin_races_try_atomic(d, item, op, shadow, where->index)) {
        return;
    }
    if (shadow->read_untracked) {
        shadow->tracks_reads = true;
        twin_machine_stop(d->m, TWIN_STOP_RESTART);
    }
    if (!can_record(d, op, where)) {
        return;
    }
    int kind = shadow->kind;
    bool writes = d->m->code->sites[op->number].writes;
    twin_shadow_span entries = twin_shadow_entries(shadow, where->index, op->shift);
    for (uint64_t at = entries.first; at < entries.end; at++) {
        twin_shadow_word *kept = &shadow->writes[at];
        twin_access_order order =
            shadow->tracks_reads ? order_of(d, item, op, shadow->reads[at], kind) : TWIN_ORDERED;
        if (order != TWIN_ORDERED) {
            conflict(d, item, op, where, shadow->reads[at], order, changes);
        }
        order = order_of(d, item, op, *kept, kind);
        if (order != TWIN_ORDERED) {
            conflict(d, item, op, where, *kept, order, changes);
        }
        if (order == TWIN_ORDERED && acts_atomically(&d->m->code->sites[op->number])) {
            keep_plain_store(d, item, shadow, at, kind);
        }
        if (order != TWIN_UNORDERED) {
            *kept = twin_shadow_make(d, item, op);
        } else if (writes && !d->m->code->sites[twin_shadow_site(*kept)].writes) {
            *kept = twin_shadow_make(d, item, op) | MANY_GROUPS;
        } else {
            *kept = twin_shadow_join(d, item, *kept);
        }
    }
}

twin_shadow_word twin_races_writer(const twin_race_detector *d, const twin_location *where)
{
    const twin_race_shadow *shadow = d->shadows[where->memory->id];
    unsigned granule = 1u << shadow->granule_shift;
    twin_shadow_span entries =
        twin_shadow_entries(shadow, where->index & -(uint64_t)granule, granule);
    return shadow->writes && entries.first < entries.end ? shadow->writes[entries.first] : 0;
}
