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

TWIN_INLINE bool acts_atomically(const twin_access_site *site)
{
    return site->is_atomic || site->feeds_swap || site->spares;
}

static bool is_narrow(const twin_race_detector *d, uint32_t site)
{
    return d->scopes && !twin_scope_has_device(d->scopes[site]);
}

/* Whether the scopes of two atomics each have both work-items. */
static bool are_in_scope(const twin_race_detector *d, const twin_item *item, const twin_op *op,
                         twin_shadow_word word)
{
    const uint64_t sites[] = {op->number, twin_shadow_site(word)};
    uint32_t size = d->m->vm->sub_group_size;
    bool in_group = twin_shadow_is_of_group(d, word);
    bool in_sub_group = in_group && twin_shadow_item(word) / size == item->linear / size;
    bool has_both = true;
    for (int i = 0; d->scopes && i < 2; i++) {
        uint8_t scope = d->scopes[sites[i]];
        has_both &= twin_scope_has_device(scope) || (scope == TWIN_SCOPE_WORK_GROUP && in_group) ||
                    (scope == TWIN_SCOPE_SUB_GROUP && in_sub_group);
    }
    return has_both;
}

/* A read that spares an atomic is harmless only beside atomics of that kind. */
static bool spoils(const twin_access_site *writer, const twin_access_site *read)
{
    return read->spares && writer->writes && writer->inst->op != read->spares;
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

static const char *flag_name(int kind)
{
    return kind == TWIN_SHARED_LOCAL ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
}

static const char *cause_of(twin_race_detector *d, const twin_item *item, const twin_op *op,
                            twin_shadow_word word, int kind)
{
    const twin_access_site *sites = d->m->code->sites;
    if (sites[op->number].is_atomic && sites[twin_shadow_site(word)].is_atomic &&
        !are_in_scope(d, item, op, word)) {
        return "the memory scope of an atomic does not have both work-items";
    }
    if (!twin_shadow_is_of_group(d, word)) {
        return d->m->code->reads_atomics ? "a barrier cannot order two groups, and no release and "
                                           "acquire of one atomic object in the device's scope does"
                                         : "a barrier cannot order two groups";
    }
    return twin_faults_format(d->faults, d->m, "no barrier with %s lies between the accesses%s",
                              flag_name(kind),
                              d->is_copying   ? ", and an async copy waits for no work-item"
                              : d->last_event ? ", and a wait for an async copy is no barrier"
                                              : "");
}

/* All the races across a barrier that has the wrong flag are one finding. */
static void report_flag(twin_race_detector *d, twin_fault race, const char *name, int kind)
{
    twin_machine *m = d->m;
    twin_fault_site barrier =
        twin_faults_site(d->faults, m, d->unfenced[kind].inst, "", (twin_actor){0});
    const char *key =
        twin_faults_format(d->faults, m, "%d %s:%u", kind, barrier.place.file, barrier.place.line);
    if (!twin_faults_is_new(d->faults, m, key, strlen(key))) {
        return;
    }
    twin_fault_site earlier = race.sites[1];
    barrier.action = twin_faults_format(d->faults, m, "has only %s", flag_name(!kind));
    race.sites[1] = race.sites[0];
    race.sites[0] = barrier;
    twin_faults_add(d->faults, m, race,
                    "data race on %s: this barrier has %s, and lacks %s; it was %s on line %u",
                    name, flag_name(!kind), flag_name(kind), earlier.action, earlier.place.line);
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
    int kind = d->shadows[where->memory->id]->kind;
    twin_actor other = twin_races_actor(d, word);
    bool one_group = other.group == m->group;
    bool by_copy = twin_shadow_clock(word) == d->began[other.group];
    bool has_other_flag = one_group && twin_shadow_clock(word) < d->unfenced[kind].clock;
    const twin_access_site *read = earlier->writes ? later : earlier;
    other.known = !one_group || other.linear != item->linear;
    twin_fault fault = {
        .kind = TWIN_FINDING_DATA_RACE,
        .variable = where->region->name,
        .sites = {d->is_copying ? twin_copies_site(d, later->inst, later->writes)
                                : twin_faults_access(d->faults, m, later, twin_item_actor(m, item)),
                  by_copy ? twin_copies_site(d, earlier->inst, earlier->writes)
                          : twin_faults_access(d->faults, m, earlier, other)},
        .site_count = 2,
        .racing_read = read->inst->op == TWIN_IR_LOAD ? (uint32_t)(read - m->code->sites) + 1 : 0,
        .is_volatile = one_group && !d->is_copying &&
                       ((earlier->is_volatile && later->is_volatile) ||
                        (twin_fence_covers(m->code->fence_flags, kind) && !has_other_flag))};
    const char *name = twin_faults_name(d->faults, m, where->region, where->offset);
    if (has_other_flag) {
        report_flag(d, fault, name, kind);
    } else {
        twin_faults_add(d->faults, m, fault, "data race on %s: %s", name,
                        cause_of(d, item, op, word, kind));
    }
}

/* Two accesses to one granule that no barrier orders. Gives their order. */
static twin_access_order conflict(twin_race_detector *d, const twin_item *item, const twin_op *op,
                                  const twin_location *where, twin_shadow_word word,
                                  twin_access_order order, bool changes)
{
    uint32_t other = twin_shadow_site(word);
    const twin_access_site *earlier = &d->m->code->sites[other];
    const twin_access_site *later = &d->m->code->sites[op->number];
    twin_site_facts *facts[2] = {&d->history->facts[other], &d->history->facts[op->number]};
    if (!earlier->writes && !later->writes) {
        return order;
    }
    /* The holder of the last ticket may read its counter, or reset it. */
    if (order == TWIN_UNORDERED && earlier->is_atomic && !acts_atomically(later) &&
        later->is_guarded && twin_races_has_counted(d, item, where)) {
        order = TWIN_ORDERED_BY_ATOMICS;
    }
    if (acts_atomically(earlier) && acts_atomically(later) && !spoils(earlier, later) &&
        !spoils(later, earlier) && (order != TWIN_UNORDERED || are_in_scope(d, item, op, word))) {
        bool mixed =
            earlier->writes && later->writes && family_of(d, other) != family_of(d, op->number);
        for (int i = 0; i < 2; i++) {
            facts[i]->contended = true;
            facts[i]->mixed |= mixed;
        }
        d->history->last_contended[op->number] = other + 1;
        return order;
    }
    if (earlier->writes && later->writes && !earlier->is_atomic && !later->is_atomic && !changes) {
        return order;
    }
    if (!twin_machine_require_singly(d->m)) {
        return order;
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
    return order;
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

/* Once it is waited for, a copy comes before all that its group does, and so has the group's first
 * instant. A group of one work-item has its own order. */
static void record_copy(twin_race_detector *d, const twin_item *item, const twin_op *op,
                        const twin_location *where, bool changes)
{
    twin_race_shadow *shadow = d->shadows[where->memory->id];
    bool writes = d->m->code->sites[op->number].writes;
    twin_item stranger = *item;
    stranger.linear = stranger.team = d->m->count > 1 ? TWIN_MOST_GROUP_ITEMS : 0;
    twin_shadow_word made = (twin_shadow_word)d->group_began << TWIN_SHADOW_CLOCK_SHIFT |
                            op->number << TWIN_SHADOW_SITE_SHIFT;
    twin_shadow_span entries = twin_shadow_entries(shadow, where->index, op->shift);
    for (uint64_t at = entries.first; at < entries.end; at++) {
        twin_shadow_word *read = &shadow->reads[at];
        const twin_shadow_word words[] = {shadow->writes[at], *read};
        for (int i = 0; i <= writes; i++) {
            twin_access_order order = order_of(d, &stranger, op, words[i], shadow->kind);
            if (order != TWIN_ORDERED) {
                conflict(d, item, op, where, words[i], order, changes);
            }
        }
        if (writes) {
            shadow->writes[at] = made;
        } else if (!twin_shadow_is_of_group(d, *read)) {
            bool is_after = order_of(d, &stranger, op, *read, shadow->kind) != TWIN_UNORDERED;
            *read = is_after ? made : *read | MANY_GROUPS;
        }
    }
}

void twin_races_read(twin_race_detector *d, const twin_item *item, const twin_op *op,
                     const twin_location *where)
{
    twin_race_shadow *shadow = d->shadows[where->memory->id];
    if (!shadow || shadow->read_untracked || d->m->code->sites[op->number].is_unused) {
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
    if (shadow->copy_count) {
        twin_copies_check(d, item, op, where);
    }
    if (d->is_copying) {
        record_copy(d, item, op, where, false);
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

/* An atomic is about to replace the word of a plain store or a narrow atomic, which other atomics
 * can still race with. That goes among the reads, where they look too. */
static void keep_plain_store(const twin_race_detector *d, const twin_item *item,
                             twin_race_shadow *shadow, uint64_t at, int kind)
{
    twin_shadow_word word = shadow->writes[at];
    uint32_t site = twin_shadow_site(word);
    if (word && (!acts_atomically(&d->m->code->sites[site]) || is_narrow(d, site)) &&
        twin_shadow_is_before(d, item, shadow->reads[at], kind)) {
        shadow->tracks_reads = true;
        shadow->reads[at] = word;
    }
}

/* Whether more accesses can race with this store than with the one that has the word. */
static bool is_outranked(const twin_race_detector *d, const twin_op *op, twin_shadow_word word)
{
    uint32_t site = twin_shadow_site(word);
    return !d->m->code->sites[site].writes ||
           (is_narrow(d, (uint32_t)op->number) && !is_narrow(d, site) &&
            twin_shadow_is_of_group(d, word));
}

static void record_write(twin_race_detector *d, const twin_item *item, const twin_op *op,
                         const twin_location *where, bool changes)
{
    twin_race_shadow *shadow = d->shadows[where->memory->id];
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
            order = conflict(d, item, op, where, *kept, order, changes);
        }
        if (order == TWIN_ORDERED && acts_atomically(&d->m->code->sites[op->number])) {
            keep_plain_store(d, item, shadow, at, kind);
        }
        if (order != TWIN_UNORDERED) {
            *kept = twin_shadow_make(d, item, op);
        } else if (writes && is_outranked(d, op, *kept)) {
            *kept = twin_shadow_make(d, item, op) | MANY_GROUPS;
        } else {
            *kept = twin_shadow_join(d, item, *kept);
        }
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
    if (shadow->copy_count) {
        twin_copies_check(d, item, op, where);
    }
    if (d->is_copying) {
        record_copy(d, item, op, where, changes);
    } else {
        record_write(d, item, op, where, changes);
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
