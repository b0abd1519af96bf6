/* Bounds on what atomics return and leave, whatever their order. */
#include "emu/bounds/access.h"

#include <float.h>
#include <math.h>

/* Whether every device makes this access, at this address. */
static bool is_sure(const twin_bound_tracker *t, const twin_bounded_item *item, const twin_op *op)
{
    return !t->open_forks && !item->unexplored_count && twin_bound_is_exact(&item->bounds[op->a]);
}

static void add_term(twin_float_sum *sum, double term)
{
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(term), &exponent), DBL_MANT_DIG);
    if (digits) {
        int quantum = exponent - DBL_MANT_DIG + __builtin_ctzll(digits);
        sum->quantum = quantum < sum->quantum ? quantum : sum->quantum;
        sum->size += fabs(term);
        sum->count++;
    }
}

/* How far apart two orders of summation can end: each errs by at most half an epsilon of the terms'
 * total size for each addition, and by nothing while every partial sum is exact. */
static double slack_of(const twin_float_sum *sum, twin_ir_type type)
{
    int digits = type == TWIN_IR_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    if (sum->count < 3 || sum->size <= ldexp(1, digits + sum->quantum)) {
        return 0;
    }
    double error = (sum->count - 1) * ldexp(1, -digits);
    return error < 1 ? 2 * error / (1 - error) * sum->size : INFINITY;
}

static void allow_any_order(twin_bound_tracker *t, const twin_op *op, const twin_location *where,
                            double before, double term, bool was_summed)
{
    twin_bound_shadow *shadow = t->shadows[where->memory->id];
    twin_ir_type type = twin_float_type(op->shift);
    twin_bounded_value value = twin_bound_read(shadow, where->index, type);
    twin_interval interval;
    if (!twin_machine_has(&t->m, twin_bound_shadow_add_sums(shadow))) {
        return;
    }
    twin_float_sum *sum = &shadow->sums[where->index / 4];
    if (isfinite(before) && isfinite(term) && twin_float_interval(type, &value, &interval)) {
        if (!was_summed) {
            *sum = (twin_float_sum){.quantum = INT16_MAX};
            add_term(sum, before);
        }
        double granted = slack_of(sum, type);
        add_term(sum, term);
        if (!twin_bound_is_exact(&value.bound)) {
            sum->quantum = INT16_MIN;
        }
        double more = slack_of(sum, type) - granted;
        interval = (twin_interval){interval.low - more, interval.high + more};
        value.bound = more == 0 ? value.bound : twin_float_bound(type, interval, value.bits);
    }
    twin_bound_write(shadow, where->index, type, &value, false);
    for (unsigned i = 0; i < op->shift; i++) {
        shadow->state[where->index + i] |= TWIN_BYTE_SUMMED;
    }
}

static double term_of(const twin_bounded_item *item, const twin_op *op, double before,
                      uint64_t after)
{
    twin_ir_type type = twin_float_type(op->shift);
    if (op->inst->op == TWIN_IR_ATOMIC_FADD) {
        return twin_float_of(type, item->regs[op->b].bits);
    }
    if (item->last_sum != after) {
        return nextafter(twin_float_of(type, after) - before, INFINITY);
    }
    return item->last_terms[item->last_terms[0] == before];
}

/* What an addition that others contend for may return. */
static twin_bound ticket_of(const twin_bound_tracker *t, const twin_op *op,
                            const twin_location *where, const twin_bounded_value *old)
{
    const twin_counter_facts *c = &t->bounds->facts.counters[where->region - t->m.regions];
    twin_counter_state *state = &t->counters[where->region - t->m.regions];
    state->issued = true;
    int64_t least = c->uneven && c->least_after < c->least ? c->least_after : c->least;
    int64_t most = c->uneven && c->most_after > c->most ? c->most_after : c->most;
    twin_bound bound =
        twin_integer_bound(op->inst->type, (uint64_t)least, (uint64_t)most - (uint64_t)least);
    if (state->is_open || !twin_bound_is_exact(&old->bound) || (c->rises && c->falls)) {
        bound = TWIN_UNBOUNDED;
    }
    bound.is_ticket = bound.kind != TWIN_BOUND_EXACT && !(c->rises && c->falls);
    return bound;
}

/* Whether a device may make other additions to the counter than the twin. The tickets before the
 * first such addition were bounded too tightly, so the run starts again. */
static bool is_open(twin_bound_tracker *t, const twin_bounded_item *item, const twin_op *op,
                    const twin_location *where)
{
    twin_counter_state *c = &t->counters[where->region - t->m.regions];
    if (!(is_sure(t, item, op) && twin_bound_is_exact(&item->bounds[op->b])) && !c->is_open) {
        c->is_open = true;
        twin_machine_stop(&t->m, c->issued ? TWIN_STOP_RESTART : TWIN_RUNNING);
    }
    return c->is_open;
}

/* What an atomic that writes leaves in memory. */
static void update(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op,
                   const twin_location *where, bool contended)
{
    twin_bound_shadow *shadow = t->shadows[where->memory->id];
    twin_cas_kind swap = t->m.code->sites[op->number].swap;
    twin_ir_op kind = op->inst->op;
    twin_bounded_value own = twin_bound_read(shadow, where->index, twin_access_type(op));
    bool known_swap = swap != TWIN_CAS_OTHER;
    bool swapped = kind != TWIN_IR_ATOMIC_CMPXCHG || own.bits == item->regs[op->b].bits;
    if (known_swap && (!swapped || swap == TWIN_CAS_TAKE)) {
        return;
    }
    twin_bounded_value value = twin_tracker_updated(t, item, op, &own);
    bool was_summed = shadow->state && (shadow->state[where->index] & TWIN_BYTE_SUMMED);
    bool is_raced = contended && !known_swap;
    if (t->bounds->facts.sites[op->number].mixed || (is_raced && kind == TWIN_IR_ATOMIC_CMPXCHG) ||
        (where->region->space == TWIN_SPACE_LOCAL && t->local_clobbered)) {
        value.bound = TWIN_UNBOUNDED;
    } else if (is_raced && (kind == TWIN_IR_ATOMIC_XCHG || kind == TWIN_IR_ATOMIC_STORE)) {
        value.bound = twin_bound_either(twin_access_type(op), &value, &own);
        shadow->is_exchanged = true;
    }
    twin_tracker_put(t, item, op, where, value);
    if (contended && !t->m.stop && (kind == TWIN_IR_ATOMIC_FADD || swap == TWIN_CAS_FLOAT_SUM)) {
        double before = twin_float_of(twin_float_type(op->shift), own.bits);
        allow_any_order(t, op, where, before, term_of(item, op, before, value.bits), was_summed);
    }
}

void twin_tracker_atomic(twin_bound_tracker *t, twin_bounded_item *item, const twin_op *op)
{
    const twin_access_site *site = &t->m.code->sites[op->number];
    const twin_site_facts *facts = &t->bounds->facts.sites[op->number];
    twin_ir_op kind = op->inst->op;
    twin_location where;
    if (!twin_machine_locate(&t->m, item->base, item->regs[op->a].bits, op->shift, &where)) {
        if (site->writes) {
            twin_tracker_store_unplaced(t, item, op, &where);
        }
        twin_item_set_result(item, op, &(twin_bounded_value){0, TWIN_UNBOUNDED});
        return;
    }
    twin_bounded_value old = twin_tracker_fetch(t, item, op, &where);
    /* The checks have not seen who contends on a path that the twin does not take. */
    bool contended = (kind == TWIN_IR_ATOMIC_ADD && is_open(t, item, op, &where)) ||
                     facts->contended || t->open_forks;
    bool known_swap = site->swap != TWIN_CAS_OTHER;
    if (site->writes) {
        update(t, item, op, &where, contended);
    }
    if (contended && !known_swap) {
        old.bound = kind == TWIN_IR_ATOMIC_ADD && !facts->mixed ? ticket_of(t, op, &where, &old)
                                                                : TWIN_UNBOUNDED;
    } else if (kind == TWIN_IR_ATOMIC_XCHG && site->swap == TWIN_CAS_FLOAT_SUM) {
        /* The two exchanges count as one addition, after which nothing is left to add. */
        old = (twin_bounded_value){0, TWIN_EXACT};
    }
    item->swapping = known_swap && site->writes && site->swap != TWIN_CAS_TAKE;
    twin_item_set_result(item, op, &old);
}
