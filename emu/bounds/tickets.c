/* Bounds by ticket: a second, independent set of bounds on what a kernel with counters may leave.
 *
 * A counter that only ever gets one step gives out each of its tickets once, to some work-item. So
 * in this run a ticket is exact, and it is the work-item that is open: at a draw, its registers
 * widen to what any that draws from that counter may hold. What follows holds whoever has the
 * ticket. If each such stretch surely draws again, or surely does not, every order gives out the
 * same tickets. Where any of that fails, the run stops and there are no such bounds. */
#include "emu/bounds/tracker.h"

enum {
    MOST_COUNTERS = 1 << 16
};

typedef struct counter {
    const twin_op *first; /* the draw whose site lists the registers in `held` */
    uint64_t step;
    uint32_t round;        /* of the latest draw */
    uint64_t drawn, total; /* in this round, and in the one before */
    twin_bounded_value *held;
} counter;

static const twin_op *successor_of(const twin_bound_tracker *t, const twin_op *op)
{
    const twin_op *next = op + 1;
    bool jumps = next->code == TWIN_BC_JUMP || next->code == TWIN_BC_REPEAT;
    return jumps ? t->m.code->ops + next->c : next;
}

/* With the same successor, it does not matter at which of the two a ticket is drawn. */
static bool have_same_successor(const twin_bound_tracker *t, const twin_op *a, const twin_op *b)
{
    return a->d == b->d && a->shift == b->shift && successor_of(t, a) == successor_of(t, b);
}

static twin_bounded_value held_by(const twin_bounded_item *item, uint32_t reg)
{
    /* A range has no room for a product that may yet be fused. */
    bool is_product = item->bounds[reg].kind == TWIN_BOUND_UNROUNDED;
    return (twin_bounded_value){item->regs[reg].bits,
                                is_product ? TWIN_UNBOUNDED : item->bounds[reg]};
}

static counter *add_counter(twin_bound_tracker *t, const twin_bounded_item *item, const twin_op *op)
{
    twin_tickets *all = t->tickets;
    const twin_access_site *site = &t->m.code->sites[op->number];
    counter *c = TWIN_NEW(&all->arena, counter);
    twin_bounded_value *held =
        TWIN_NEW_ARRAY(&all->arena, twin_bounded_value, site->held_count + 1);
    if (!twin_machine_has(&t->m, c && held) || !c || !held) {
        return NULL;
    }
    for (size_t i = 0; i < site->held_count; i++) {
        held[i] = held_by(item, site->held[i].reg);
    }
    *c = (counter){.first = op, .step = item->regs[op->b].bits, .held = held};
    all->grew = true;
    return c;
}

static counter *find_counter(twin_bound_tracker *t, const twin_bounded_item *item,
                             const twin_op *op, const twin_location *where)
{
    twin_tickets *all = t->tickets;
    const uint64_t key[] = {where->memory->id, where->index};
    void **slot = twin_map_slot(&all->counters, &all->arena, key, sizeof key);
    twin_machine_has(&t->m, slot != NULL);
    if (slot && !*slot && all->counters.count <= MOST_COUNTERS) {
        *slot = add_counter(t, item, op);
    }
    return slot ? *slot : NULL;
}

static bool is_same(const twin_bound *a, const twin_bound *b)
{
    bool has_ends = a->kind != TWIN_BOUND_EXACT && a->kind != TWIN_BOUND_ANY;
    return a->kind == b->kind && (!has_ends || (a->first == b->first && a->span == b->span));
}

/* The first round finds the ranges. One that grows later is given up, so that the rounds end. */
static void make_anonymous(twin_bound_tracker *t, twin_bounded_item *item, counter *c)
{
    twin_tickets *all = t->tickets;
    const twin_access_site *site = &t->m.code->sites[c->first->number];
    for (size_t i = 0; i < site->held_count; i++) {
        const twin_typed_register *held = &site->held[i];
        twin_bounded_value own = held_by(item, held->reg);
        twin_bound wider = twin_bound_either(held->type, &c->held[i], &own);
        if (!is_same(&wider, &c->held[i].bound)) {
            c->held[i].bound = all->round ? TWIN_UNBOUNDED : wider;
            all->grew = true;
        }
        item->bounds[held->reg] = c->held[i].bound;
    }
    twin_tracker_clobber_private(t, item);
    item->is_anonymous = true;
}

/* With one counter that each draws from at most once, the last ticket comes after all others. */
static bool is_last(const twin_bound_tracker *t, const twin_op *op, counter *c)
{
    const twin_tickets *all = t->tickets;
    if (c->round != all->round) {
        c->round = all->round;
        c->total = c->drawn;
        c->drawn = 0;
    }
    return ++c->drawn == c->total && all->counters.count == 1 && t->m.code->draw_count == 1 &&
           !t->m.code->sites[op->number].repeats;
}

bool twin_tickets_draw(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                       const twin_location *where, const twin_bounded_value *ticket)
{
    bool is_sure = twin_addition_is_sure(t, item, op) && twin_bound_is_exact(&ticket->bound) &&
                   !t->bounds->facts.sites[op->number].unordered &&
                   where->region->space == TWIN_SPACE_GLOBAL;
    counter *c = is_sure ? find_counter(t, item, op, where) : NULL;
    if (!c || c->step != item->regs[op->b].bits || !have_same_successor(t, c->first, op)) {
        twin_machine_stop(&t->m, TWIN_STOP_FAULT);
        return false;
    }
    t->tickets->drawn_from |= twin_memory_bit(where->memory);
    item->has_last_ticket = is_last(t, op, c);
    make_anonymous(t, item, c);
    return true;
}

void twin_tickets_note_atomic(twin_bound_tracker *t, const twin_bounded_item *item,
                              const twin_location *where)
{
    twin_machine_stop(&t->m, item->is_anonymous ? TWIN_STOP_FAULT : TWIN_RUNNING);
    if (where->region->space == TWIN_SPACE_GLOBAL) {
        t->tickets->updated |= twin_memory_bit(where->memory);
    }
}
