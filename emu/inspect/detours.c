/* Follows both ways from a branch that a device may take either way.
 *
 * The work-item is set aside, and a phantom of it goes the other way as far as the fork's end,
 * where its variables are kept for joining with the work-item's own. Meanwhile no store is sure to
 * happen, so each only widens a bound. Phantoms fork in turn; a group's credit keeps their work to
 * about that of the group itself, and once it is spent the fork is merely in doubt. */
#include "emu/inspect/machine.h"

enum {
    MOST_WAYS = 32,        /* that are set aside at once */
    CREDIT_PER_ITEM = 256, /* in branches; each that a work-item takes itself earns one more */
    REGISTERS_PER_CREDIT = 128
};

/* A work-item, or a phantom, that has been set aside. */
typedef struct way {
    twin_register *regs;
    twin_bound *bounds;
    const twin_op *next;
    uint32_t open_forks;
    bool is_phantom;
} way;

typedef struct open_fork {
    uint64_t number;
    twin_operand *joined; /* what the ways that have ended left in its changed registers */
    bool has_joined;
} open_fork;

/* Forks nest and none of these pauses, so one stack serves all of a machine's work-items. */
struct twin_detours {
    way ways[MOST_WAYS];
    open_fork forks[MOST_WAYS];
    uint32_t way_count;
};

void twin_detours_make(twin_machine *m)
{
    const twin_code *code = m->code;
    size_t most_changed = 0;
    for (size_t i = 0; i < code->fork_count; i++) {
        size_t count = code->forks[i].changed_count;
        most_changed = count > most_changed ? count : most_changed;
    }
    m->detours = TWIN_NEW(&m->arena, struct twin_detours);
    for (int i = 0; i < MOST_WAYS; i++) {
        m->detours->ways[i].regs = TWIN_NEW_ARRAY(&m->arena, twin_register, code->register_count);
        m->detours->ways[i].bounds = TWIN_NEW_ARRAY(&m->arena, twin_bound, code->register_count);
        m->detours->forks[i].joined = TWIN_NEW_ARRAY(&m->arena, twin_operand, most_changed);
    }
}

static bool has_credit(const twin_machine *m)
{
    return m->credit + (int64_t)m->count * CREDIT_PER_ITEM > 0;
}

static const twin_op *resume(twin_machine *m, twin_item *item)
{
    const way *w = &m->detours->ways[--m->detours->way_count];
    memcpy(item->regs, w->regs, m->code->register_count * sizeof *w->regs);
    memcpy(item->bounds, w->bounds, m->code->register_count * sizeof *w->bounds);
    m->open_forks = w->open_forks;
    m->is_phantom = w->is_phantom;
    return w->next;
}

/* Goes back to the work-item itself, which is then in doubt at each fork that it is in. */
static const twin_op *give_up(twin_machine *m, twin_item *item, const twin_op *next)
{
    while (m->is_phantom) {
        next = resume(m, item);
    }
    for (; m->open_forks; m->open_forks--) {
        twin_bounded_doubt(m, item, m->detours->forks[m->open_forks - 1].number);
    }
    return next;
}

const twin_op *twin_detour_pass(twin_machine *m, twin_item *item, const twin_op *own)
{
    m->credit--;
    return has_credit(m) ? own : give_up(m, item, own);
}

const twin_op *twin_detour_start(twin_machine *m, twin_item *item, uint64_t fork,
                                 const twin_op *own, const twin_op *other)
{
    struct twin_detours *d = m->detours;
    size_t count = m->code->register_count;
    if (!has_credit(m) || d->way_count == MOST_WAYS || m->open_forks == MOST_WAYS) {
        if (!m->is_phantom) {
            twin_bounded_doubt(m, item, fork);
        }
        return give_up(m, item, own);
    }
    if (!m->open_forks || d->forks[m->open_forks - 1].number != fork) {
        d->forks[m->open_forks].number = fork;
        d->forks[m->open_forks++].has_joined = false;
    }
    way *w = &d->ways[d->way_count++];
    memcpy(w->regs, item->regs, count * sizeof *w->regs);
    memcpy(w->bounds, item->bounds, count * sizeof *w->bounds);
    w->next = own;
    w->open_forks = m->open_forks;
    w->is_phantom = m->is_phantom;
    m->is_phantom = true;
    m->credit -= 1 + (int64_t)(count / REGISTERS_PER_CREDIT);
    return other;
}

const twin_op *twin_detour_end(twin_machine *m, twin_item *item, const twin_op *rejoin)
{
    struct twin_detours *d = m->detours;
    open_fork *open = &d->forks[m->open_forks - 1];
    const twin_fork *paths = &m->code->forks[rejoin->number];
    if (open->number != rejoin->number) {
        return rejoin + 1;
    }
    for (size_t i = 0; i < paths->changed_count; i++) {
        uint32_t reg = paths->changed[i].reg;
        twin_operand value = {item->regs[reg].bits, item->bounds[reg]};
        if (open->has_joined) {
            value.bound = twin_bound_either(paths->changed[i].type, &value, &open->joined[i]);
        }
        open->joined[i] = value;
        item->bounds[reg] = value.bound;
    }
    open->has_joined = true;
    if (d->way_count && d->ways[d->way_count - 1].open_forks == m->open_forks) {
        return resume(m, item);
    }
    m->open_forks--;
    return rejoin + 1;
}
