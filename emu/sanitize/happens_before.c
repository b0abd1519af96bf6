/* The happens-before relation. Accesses are ordered by a barrier that fences their address space;
 * within a sub-group, by its barriers; and by a release and an acquire of one atomic object, each
 * in a scope that has both work-items. Vector clocks carry the last of these.
 *
 * OpenCL C 1.2 has no memory model, and its kernels rely on what devices do. So a barrier releases
 * to the whole device through an atomic of that version, and such an atomic needs no fence to
 * acquire. What one work-item has acquired, all have after a barrier of any kind. */
#include "emu/sanitize/shadow_word.h"

/* As in emu/builtins/types.h. */
enum {
    ORDER_LEGACY = 1,
    ORDER_ACQUIRE = 2,
    ORDER_RELEASE = TWIN_ORDER_RELEASE
};

/* What has been released to one atomic object. */
typedef struct atomic_object {
    twin_vector_clock *released[TWIN_REACHES];
    twin_actor writer; /* the last */
} atomic_object;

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

TWIN_INLINE bool follows_atomics(const twin_race_detector *d)
{
    return d->m->code->reads_atomics && !d->m->run->backwards;
}

static bool acquires(uint64_t order)
{
    return order >= ORDER_ACQUIRE && order != ORDER_RELEASE;
}

/* The widest reach that a scope has; TWIN_REACHES if it has none. */
static int reach_of(uint64_t scope)
{
    return scope == TWIN_SCOPE_WORK_ITEM  ? TWIN_REACHES
           : twin_scope_has_device(scope) ? TWIN_REACH_DEVICE
                                          : TWIN_REACH_GROUP;
}

/* The work-item after a group's last stands for all of them. */
static uint64_t key_of(const twin_race_detector *d, uint64_t group, uint32_t linear, int kind)
{
    return (group * (d->m->vm->group_items + 1) + linear) * TWIN_SHARED_KINDS + (unsigned)kind;
}

static void join(twin_race_detector *d, twin_vector_clock **clock, twin_vector_clock *other)
{
    twin_vector_clock_join(&d->pool, clock, other);
}

static void forget(twin_race_detector *d, twin_knowledge *knowledge)
{
    twin_vector_clock_clear(&d->pool, &knowledge->acquired);
    for (int reach = 0; reach < TWIN_REACHES; reach++) {
        twin_vector_clock_clear(&d->pool, &knowledge->seen[reach]);
        twin_vector_clock_clear(&d->pool, &knowledge->fenced[reach]);
    }
}

/* Adds the work-item's own accesses so far, to the memory that `flags` name. */
static void add_own(twin_race_detector *d, twin_vector_clock **clock, const twin_item *item,
                    uint64_t flags)
{
    for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
        if (twin_fence_covers(flags, kind)) {
            twin_vector_clock_set(&d->pool, clock, key_of(d, d->m->group, item->linear, kind),
                                  d->clock);
        }
    }
}

/* Joins all that happens before this point to each clock from `reach` on. */
static void release(twin_race_detector *d, const twin_item *item, uint64_t flags,
                    twin_vector_clock **to, int reach)
{
    twin_vector_clock *all = NULL;
    join(d, &all, d->group.acquired);
    join(d, &all, clocks(d, item)->knows.acquired);
    add_own(d, &all, item, flags);
    for (; reach < TWIN_REACHES; reach++) {
        join(d, &to[reach], all);
    }
    twin_vector_clock_clear(&d->pool, &all);
}

void twin_races_fence(twin_race_detector *d, const twin_item *item, const twin_op *op)
{
    uint64_t flags = item->regs[op->a].bits;
    uint64_t order = item->regs[op->b].bits;
    int widest = reach_of(item->regs[op->c].bits);
    twin_item_clocks *own = clocks(d, item);
    uint32_t now = tick(d);
    for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
        own->fenced[kind] = order && twin_fence_covers(flags, kind) ? now : own->fenced[kind];
    }
    if (!follows_atomics(d)) {
        return;
    }
    for (int reach = widest; acquires(order) && reach < TWIN_REACHES; reach++) {
        join(d, &own->knows.acquired, own->knows.seen[reach]);
        join(d, &own->knows.acquired, d->group.seen[reach]);
    }
    if (order >= ORDER_RELEASE) {
        d->may_publish = true;
        release(d, item, flags, own->knows.fenced, widest);
    }
}

/* At a barrier, which is also a fence within the group. */
static void share(twin_race_detector *d, twin_knowledge *to, const twin_knowledge *from)
{
    join(d, &to->acquired, from->acquired);
    join(d, &to->acquired, from->seen[TWIN_REACH_GROUP]);
    join(d, &to->seen[TWIN_REACH_DEVICE], from->seen[TWIN_REACH_DEVICE]);
    join(d, &to->fenced[TWIN_REACH_DEVICE], from->fenced[TWIN_REACH_DEVICE]);
}

void twin_races_barrier(twin_race_detector *d, const twin_op *op, uint64_t flags)
{
    uint32_t now = d->paused = tick(d);
    for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
        if (twin_fence_covers(flags, kind)) {
            d->barrier_met[kind] = now;
        } else if (flags && op) {
            d->unfenced[kind] = (twin_passed_barrier){op->inst, now};
        }
    }
    if (!follows_atomics(d)) {
        return;
    }
    for (uint32_t i = 0; i < d->m->count; i++) {
        share(d, &d->group, &d->items[i].knows);
    }
    if (twin_fence_covers(flags, TWIN_SHARED_GLOBAL)) {
        d->may_publish = true;
        twin_vector_clock_set(&d->pool, &d->group.acquired,
                              key_of(d, d->m->group, d->m->vm->group_items, TWIN_SHARED_GLOBAL),
                              now);
    }
}

static void meet_in_sub_group(twin_race_detector *d, const twin_item *first,
                              const twin_item *members, const twin_item *end)
{
    twin_knowledge shared = {0};
    for (const twin_item *item = members; item < end; item++) {
        if (item->at != first->at || item->state != TWIN_ITEM_AT_SUB_GROUP_BARRIER) {
            continue;
        }
        uint64_t flags = item->regs[twin_item_pause(d->m, item)->a].bits;
        uint32_t *met = clocks(d, item)->sub_group_met;
        for (int kind = 0; kind < TWIN_SHARED_KINDS; kind++) {
            met[kind] = twin_fence_covers(flags, kind) ? d->clock : met[kind];
        }
        if (follows_atomics(d)) {
            share(d, &shared, &clocks(d, item)->knows);
            add_own(d, &shared.acquired, item, flags);
        }
    }
    for (const twin_item *item = members; follows_atomics(d) && item < end; item++) {
        if (item->at == first->at) {
            share(d, &clocks(d, item)->knows, &shared);
        }
    }
    forget(d, &shared);
}

void twin_races_team_barrier(twin_race_detector *d, const twin_item *first, const twin_item *team,
                             uint32_t count)
{
    uint32_t size = d->m->vm->sub_group_size;
    d->paused = tick(d);
    for (uint32_t i = 0; first->state == TWIN_ITEM_AT_SUB_GROUP_BARRIER && i < count; i += size) {
        meet_in_sub_group(d, first, team + i, team + (count - i < size ? count : i + size));
    }
}

/* The group's first instant is kept for its async copies, so that they come before all else. */
void twin_races_begin_group(twin_race_detector *d)
{
    d->group_began = tick(d);
    d->barrier_met[TWIN_SHARED_LOCAL] = d->barrier_met[TWIN_SHARED_GLOBAL] = tick(d);
    forget(d, &d->group);
    /* Groups that were left out get the same time, so that the table stays in order. */
    for (uint64_t after = d->m->group + 1; d->began && after && !d->began[after - 1]; after--) {
        d->began[after - 1] = d->group_began;
    }
}

void twin_races_begin_item(twin_race_detector *d, const twin_item *item)
{
    if (follows_atomics(d)) {
        forget(d, &clocks(d, item)->knows);
    }
    *clocks(d, item) = (twin_item_clocks){0};
}

/* NULL if nothing has been released to it, unless it `is_needed`. */
static atomic_object *object_at(twin_race_detector *d, const twin_location *where, bool is_needed)
{
    const uint64_t key[] = {where->memory->id, where->index};
    atomic_object *object = d->objects.count ? twin_map_get(&d->objects, key, sizeof key) : NULL;
    if (!object && is_needed) {
        void **slot = twin_map_slot(&d->objects, &d->m->arena, key, sizeof key);
        object = slot ? *slot = TWIN_NEW(&d->m->arena, atomic_object) : NULL;
        twin_machine_has(d->m, object != NULL);
    }
    if (object && object->writer.group != d->m->group) {
        twin_vector_clock_clear(&d->pool, &object->released[TWIN_REACH_GROUP]);
        if (where->memory->space == TWIN_SPACE_LOCAL) {
            twin_vector_clock_clear(&d->pool, &object->released[TWIN_REACH_DEVICE]);
        }
    }
    return object;
}

void twin_races_acquire(twin_race_detector *d, const twin_item *item, const twin_op *op,
                        const twin_location *where)
{
    const twin_access_site *site = &d->m->code->sites[op->number];
    uint64_t scope = item->regs[site->scope].bits;
    if (d->scopes) {
        d->scopes[op->number] = (uint8_t)scope;
    }
    if (!site->result_used || !follows_atomics(d)) {
        return;
    }
    d->readings[op->number % TWIN_KEPT_READINGS] =
        (twin_atomic_reading){where->memory, where->index, item->linear, d->clock};
    if (!d->has_published) {
        return;
    }
    const atomic_object *object = object_at(d, where, false);
    twin_knowledge *own = &clocks(d, item)->knows;
    uint64_t order = item->regs[op->order].bits;
    int widest = order == ORDER_LEGACY || acquires(order) ? reach_of(scope) : TWIN_REACHES;
    for (int reach = 0; object && reach < TWIN_REACHES; reach++) {
        join(d, reach >= widest ? &own->acquired : &own->seen[reach], object->released[reach]);
    }
}

void twin_races_publish(twin_race_detector *d, const twin_item *item, const twin_op *op,
                        const twin_location *where)
{
    if (!follows_atomics(d)) {
        return;
    }
    const twin_knowledge *own = &clocks(d, item)->knows;
    uint64_t order = item->regs[op->order].bits;
    bool is_global = where->memory->space != TWIN_SPACE_LOCAL;
    twin_vector_clock *by_fences = is_global ? d->group.fenced[TWIN_REACH_DEVICE] : NULL;
    twin_vector_clock *by_barriers = is_global && order == ORDER_LEGACY ? d->group.acquired : NULL;
    bool has_news = order >= ORDER_RELEASE || by_fences || by_barriers ||
                    own->fenced[TWIN_REACH_GROUP] || own->fenced[TWIN_REACH_DEVICE];
    atomic_object *object = object_at(d, where, has_news);
    if (!object) {
        return;
    }
    /* Updates continue a release sequence, and another work-item's store ends it. */
    bool ends = op->inst->op == TWIN_IR_ATOMIC_STORE &&
                (object->writer.group != d->m->group || object->writer.linear != item->linear);
    object->writer = twin_item_actor(d->m, item);
    for (int reach = 0; reach < TWIN_REACHES; reach++) {
        if (ends) {
            twin_vector_clock_clear(&d->pool, &object->released[reach]);
        }
        join(d, &object->released[reach], own->fenced[reach]);
    }
    join(d, &object->released[TWIN_REACH_DEVICE], by_fences);
    join(d, &object->released[TWIN_REACH_DEVICE], by_barriers);
    if (order >= ORDER_RELEASE) {
        tick(d);
        release(d, item, UINT64_MAX, object->released,
                reach_of(item->regs[d->m->code->sites[op->number].scope].bits));
    }
    d->has_published = d->may_publish = true;
    /* An update also learns what it has just released for the rest of its group. */
    twin_races_acquire(d, item, op, where);
}

static bool was_acquired(const twin_race_detector *d, const twin_item *item, twin_shadow_word word,
                         int kind)
{
    const twin_vector_clock *known[] = {clocks(d, item)->knows.acquired, d->group.acquired};
    if (!d->has_published || !(known[0] || known[1]) || d->m->stop) {
        return false;
    }
    twin_actor actor = twin_races_actor(d, word);
    const uint32_t who[] = {actor.linear, d->m->vm->group_items};
    for (int i = 0; i < 4; i++) {
        uint64_t key = key_of(d, actor.group, who[i % 2], kind);
        if (twin_vector_clock_get(&d->pool, known[i / 2], key) > twin_shadow_clock(word)) {
            return true;
        }
    }
    return false;
}

/* The accesses to one atomic object have an order even without fences. */
bool twin_races_has_counted(const twin_race_detector *d, const twin_item *item,
                            const twin_location *where)
{
    for (int i = 0; i < TWIN_KEPT_READINGS; i++) {
        const twin_atomic_reading *r = &d->readings[i];
        if (r->memory == where->memory && r->index == where->index && r->clock >= d->group_began &&
            (r->linear == item->linear || r->clock < d->paused)) {
            return true;
        }
    }
    return false;
}

/* Lock-step orders the accesses that a compiler cannot reorder: those that are volatile, have a
 * fence between them, or are the read and the write of one statement among fences. */
static bool stay_in_order(const twin_race_detector *d, const twin_item *item, const twin_op *op,
                          twin_shadow_word word, int kind)
{
    const twin_access_site *earlier = &d->m->code->sites[twin_shadow_site(word)];
    const twin_access_site *later = &d->m->code->sites[op->number];
    const twin_ir_site *from = earlier->inst->site, *to = later->inst->site;
    uint32_t clock = twin_shadow_clock(word);
    return (earlier->is_volatile && later->is_volatile) || clock < clocks(d, item)->fenced[kind] ||
           clock < d->items[twin_shadow_item(word)].fenced[kind] ||
           (twin_fence_covers(d->m->code->fence_flags, kind) && !earlier->writes && from && to &&
            from->statement == to->statement);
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
            stay_in_order(d, item, op, word, kind)) {
            return TWIN_ORDERED;
        }
    }
    return was_acquired(d, item, word, kind) ? TWIN_ORDERED_BY_ATOMICS : TWIN_UNORDERED;
}
