/* Bounds by ticket: a second, independent account of what a kernel with counters may leave.
 *
 * A counter that only ever gets one step gives out each of its tickets once, to some work-item. So
 * in this run a ticket is exact, and it is the work-item that is open: at a draw, its registers
 * widen to what any that draws from that counter may hold. What follows holds whoever has the
 * ticket. If each such stretch surely draws again, or surely does not, every order gives out the
 * same tickets. Where any of that fails, the run stops and there are no such bounds. */
#include "emu/inspect/machine.h"

enum {
    MOST_COUNTERS = 1 << 16
};

typedef struct counter {
    const twin_op *first; /* the draw whose site lists the registers in `held` */
    uint64_t step;
    uint32_t round;        /* of the latest draw */
    uint64_t drawn, total; /* in this round, and in the one before */
    twin_operand *held;
} counter;

static const twin_op *sequel_of(const twin_machine *m, const twin_op *op)
{
    const twin_op *next = op + 1;
    bool jumps = next->code == TWIN_DO_JUMP || next->code == TWIN_DO_REPEAT;
    return jumps ? m->code->ops + next->c : next;
}

/* Then it does not matter at which of the two a ticket is drawn. */
static bool go_on_alike(const twin_machine *m, const twin_op *a, const twin_op *b)
{
    return a->d == b->d && a->shift == b->shift && sequel_of(m, a) == sequel_of(m, b);
}

static twin_operand held_by(const twin_item *item, uint32_t reg)
{
    /* A range has no room for a product that may yet be fused. */
    bool is_product = item->bounds[reg].kind == TWIN_BOUND_PRODUCT;
    return (twin_operand){item->regs[reg].bits, is_product ? TWIN_WILD : item->bounds[reg]};
}

static counter *add_counter(twin_machine *m, const twin_item *item, const twin_op *op)
{
    twin_tickets *all = m->in->tickets;
    const twin_site *site = &m->code->sites[op->number];
    counter *c = TWIN_NEW(&all->arena, counter);
    twin_operand *held = TWIN_NEW_ARRAY(&all->arena, twin_operand, site->held_count + 1);
    if (!twin_machine_has(m, c && held) || !c || !held) {
        return NULL;
    }
    for (size_t i = 0; i < site->held_count; i++) {
        held[i] = held_by(item, site->held[i].reg);
    }
    *c = (counter){.first = op, .step = item->regs[op->b].bits, .held = held};
    all->grew = true;
    return c;
}

static counter *find_counter(twin_machine *m, const twin_item *item, const twin_op *op,
                             const twin_spot *spot)
{
    twin_tickets *all = m->in->tickets;
    const uint64_t key[] = {(uint64_t)(spot->storage - m->in->storages), spot->index};
    void **slot = twin_map_slot(&all->counters, &all->arena, key, sizeof key);
    twin_machine_has(m, slot != NULL);
    if (slot && !*slot && all->counters.count <= MOST_COUNTERS) {
        *slot = add_counter(m, item, op);
    }
    return slot ? *slot : NULL;
}

static bool is_same(const twin_bound *a, const twin_bound *b)
{
    bool has_ends = a->kind != TWIN_BOUND_EXACT && a->kind != TWIN_BOUND_WILD;
    return a->kind == b->kind && (!has_ends || (a->first == b->first && a->span == b->span));
}

/* The first round finds the ranges. One that grows later is given up, so that the rounds end. */
static void lose_identity(twin_machine *m, twin_item *item, counter *c)
{
    twin_tickets *all = m->in->tickets;
    const twin_site *site = &m->code->sites[c->first->number];
    for (size_t i = 0; i < site->held_count; i++) {
        const twin_change *held = &site->held[i];
        twin_operand own = held_by(item, held->reg);
        twin_bound wider = twin_bound_either(held->type, &c->held[i], &own);
        if (!is_same(&wider, &c->held[i].bound)) {
            c->held[i].bound = all->round ? TWIN_WILD : wider;
            all->grew = true;
        }
        item->bounds[held->reg] = c->held[i].bound;
    }
    twin_bounded_blur_private(m, item);
    item->is_anonymous = true;
}

/* With one counter that each draws from at most once, the last ticket comes after all others. */
static bool is_last(const twin_machine *m, const twin_op *op, counter *c)
{
    const twin_tickets *all = m->in->tickets;
    if (c->round != all->round) {
        c->round = all->round;
        c->total = c->drawn;
        c->drawn = 0;
    }
    return ++c->drawn == c->total && all->counters.count == 1 && m->code->draw_count == 1 &&
           !m->code->sites[op->number].repeats;
}

bool twin_ticket_draw(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot,
                      const twin_operand *ticket)
{
    bool is_sure = twin_addition_is_sure(m, item, op) && twin_bound_is_exact(&ticket->bound) &&
                   !m->in->facts[op->number].unordered && spot->view->space == TWIN_SPACE_GLOBAL;
    counter *c = is_sure ? find_counter(m, item, op, spot) : NULL;
    if (!c || c->step != item->regs[op->b].bits || !go_on_alike(m, c->first, op)) {
        twin_machine_stop(m, TWIN_STOP_FAULT);
        return false;
    }
    m->in->tickets->drawn_from |= twin_storage_bit(m, spot->storage);
    item->has_last_ticket = is_last(m, op, c);
    lose_identity(m, item, c);
    return true;
}

void twin_ticket_pass_by(twin_machine *m, const twin_item *item, const twin_spot *spot)
{
    twin_machine_stop(m, item->is_anonymous ? TWIN_STOP_FAULT : TWIN_RUNNING);
    if (spot->view->space == TWIN_SPACE_GLOBAL) {
        m->in->tickets->updated |= twin_storage_bit(m, spot->storage);
    }
}
