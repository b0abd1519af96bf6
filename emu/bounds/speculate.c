/* Branches that a device may take either saved_path.
 *
 * The work-item is saved, and runs the untaken path to the branch's post-dominator, where its
 * registers are kept to be joined with those of its own path. Meanwhile no store is sure to happen,
 * so each only widens a bound. Speculative paths fork too, and a group's fuel keeps their work to
 * about that of the group itself. Without fuel, a fork is left unexplored: what the work-item
 * stores in it is unchecked, and so is all that either path could have changed. */
#include "emu/bounds/tracker.h"

enum {
    MOST_SAVED = 32,     /* paths at once */
    FUEL_PER_ITEM = 256, /* in branches; each that a work-item takes itself earns one more */
    REGISTERS_PER_FUEL = 128
};

/* A path that is yet to be followed. */
typedef struct saved_path {
    twin_register *regs;
    twin_bound *bounds;
    const twin_op *next;
    uint32_t open_forks;
    bool is_speculative;
} saved_path;

typedef struct open_fork {
    uint64_t number;
    twin_bounded_value *joined; /* what the paths that have ended left in its changed registers */
    bool has_joined;
} open_fork;

/* Forks nest and none of these pauses, so one stack serves all of a machine's work-items. */
struct twin_speculation {
    saved_path saved[MOST_SAVED];
    open_fork forks[MOST_SAVED];
    uint32_t saved_count;
};

void twin_speculation_start(twin_bound_tracker *t)
{
    const twin_bytecode *code = t->m.code;
    size_t most_changed = 0;
    for (size_t i = 0; i < code->fork_count; i++) {
        size_t count = code->forks[i].changed_count;
        most_changed = count > most_changed ? count : most_changed;
    }
    t->speculation = TWIN_NEW(&t->m.arena, struct twin_speculation);
    for (int i = 0; i < MOST_SAVED; i++) {
        t->speculation->saved[i].regs =
            TWIN_NEW_ARRAY(&t->m.arena, twin_register, code->register_count);
        t->speculation->saved[i].bounds =
            TWIN_NEW_ARRAY(&t->m.arena, twin_bound, code->register_count);
        t->speculation->forks[i].joined =
            TWIN_NEW_ARRAY(&t->m.arena, twin_bounded_value, most_changed);
    }
}

static void leave_unexplored(twin_bound_tracker *t, twin_bounded_item *item, uint64_t fork)
{
    const twin_fork *paths = &t->m.code->forks[fork];
    if (!item->unexplored[fork]) {
        item->unexplored[fork] = true;
        item->unexplored_count++;
        t->own.prints_vary = true;
        t->local_clobbered |= paths->stores_local;
        twin_tracker_clobber_global(t, item, paths->global_stores);
    }
}

static bool has_fuel(const twin_bound_tracker *t)
{
    return t->fuel + (int64_t)t->m.count * FUEL_PER_ITEM > 0;
}

static const twin_op *resume(twin_bound_tracker *t, twin_bounded_item *item)
{
    const saved_path *w = &t->speculation->saved[--t->speculation->saved_count];
    memcpy(item->regs, w->regs, t->m.code->register_count * sizeof *w->regs);
    memcpy(item->bounds, w->bounds, t->m.code->register_count * sizeof *w->bounds);
    t->open_forks = w->open_forks;
    t->is_speculative = w->is_speculative;
    return w->next;
}

const twin_op *twin_tracker_give_up(twin_bound_tracker *t, twin_bounded_item *item,
                                    const twin_op *next)
{
    while (t->is_speculative) {
        next = resume(t, item);
    }
    for (; t->open_forks; t->open_forks--) {
        leave_unexplored(t, item, t->speculation->forks[t->open_forks - 1].number);
    }
    return next;
}

static const twin_op *spend_fuel(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *own)
{
    t->fuel--;
    return has_fuel(t) ? own : twin_tracker_give_up(t, item, own);
}

static const twin_op *speculate(twin_bound_tracker *t, twin_bounded_item *item, uint64_t fork,
                                const twin_op *own, const twin_op *other)
{
    struct twin_speculation *d = t->speculation;
    size_t count = t->m.code->register_count;
    if (!has_fuel(t) || d->saved_count == MOST_SAVED || t->open_forks == MOST_SAVED) {
        if (!t->is_speculative) {
            leave_unexplored(t, item, fork);
        }
        return twin_tracker_give_up(t, item, own);
    }
    if (!t->open_forks || d->forks[t->open_forks - 1].number != fork) {
        d->forks[t->open_forks].number = fork;
        d->forks[t->open_forks++].has_joined = false;
    }
    saved_path *w = &d->saved[d->saved_count++];
    memcpy(w->regs, item->regs, count * sizeof *w->regs);
    memcpy(w->bounds, item->bounds, count * sizeof *w->bounds);
    w->next = own;
    w->open_forks = t->open_forks;
    w->is_speculative = t->is_speculative;
    t->is_speculative = true;
    t->fuel -= 1 + (int64_t)(count / REGISTERS_PER_FUEL);
    return other;
}

static const twin_op *end_path(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *join)
{
    struct twin_speculation *d = t->speculation;
    open_fork *open = &d->forks[t->open_forks - 1];
    const twin_fork *paths = &t->m.code->forks[join->number];
    if (open->number != join->number) {
        return join + 1;
    }
    for (size_t i = 0; i < paths->changed_count; i++) {
        uint32_t reg = paths->changed[i].reg;
        twin_bounded_value value = {item->regs[reg].bits, item->bounds[reg]};
        if (open->has_joined) {
            value.bound = twin_bound_either(paths->changed[i].type, &value, &open->joined[i]);
        }
        open->joined[i] = value;
        item->bounds[reg] = value.bound;
    }
    open->has_joined = true;
    if (d->saved_count && d->saved[d->saved_count - 1].open_forks == t->open_forks) {
        return resume(t, item);
    }
    t->open_forks--;
    return join + 1;
}

const twin_op *twin_tracker_branch(twin_bound_tracker *t, twin_bounded_item *item,
                                   const twin_op *op, bool jumps)
{
    const twin_op *target = t->m.code->ops + op->c;
    const twin_op *own = jumps ? target : op + 1;
    item->swapping = false;
    t->fuel += !t->is_speculative;
    if (twin_bound_is_exact(&item->bounds[op->a])) {
        return t->is_speculative ? spend_fuel(t, item, own) : own;
    }
    bool follows =
        !t->m.code->forks[op->number].is_opaque && !item->unexplored_count && !t->m.vm->lockstep;
    if (follows) {
        return speculate(t, item, op->number, own, jumps ? op + 1 : target);
    }
    leave_unexplored(t, item, op->number);
    return own;
}

const twin_op *twin_tracker_join(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op)
{
    if (t->open_forks) {
        return end_path(t, item, op);
    }
    if (item->unexplored[op->number]) {
        const twin_fork *paths = &t->m.code->forks[op->number];
        item->unexplored[op->number] = false;
        item->unexplored_count--;
        for (size_t i = 0; i < paths->changed_count; i++) {
            item->bounds[paths->changed[i].reg] = TWIN_UNBOUNDED;
        }
        if (paths->stores_private) {
            twin_tracker_clobber_private(t, item);
        }
    }
    return op + 1;
}
