/* Accesses in the run that carries bounds, where the address may be open as well as the value. */
#include "emu/inspect/machine.h"

#include <float.h>
#include <math.h>

enum {
    MOST_PLACES = 256 /* that an open address is followed to */
};

/* The places that an address may have, a scalar apart. */
typedef struct places {
    uint64_t first, end; /* in the storage */
} places;

static twin_operand operand(const twin_item *item, uint32_t reg)
{
    return (twin_operand){item->regs[reg].bits, item->bounds[reg]};
}

static twin_ir_type type_of(const twin_op *op)
{
    return op->inst->type ? op->inst->type : op->inst->args[1]->type;
}

/* Cut to the object: a kernel that could go outside it on a device has no allowed result there. */
static places places_of(const twin_item *item, const twin_op *op, const twin_spot *spot)
{
    twin_operand address = operand(item, op->a);
    twin_bound range = twin_integer_range(TWIN_IR_PTR, &address);
    uint64_t below = range.span == UINT64_MAX ? UINT64_MAX : address.bits - range.first;
    uint64_t above = range.span == UINT64_MAX ? UINT64_MAX : range.span - below;
    uint64_t room = spot->view->size - spot->offset - op->shift;
    below = below < spot->offset ? below : spot->offset;
    above = above < room ? above : room;
    return (places){spot->index - below / op->shift * op->shift,
                    spot->index + (above / op->shift + 1) * op->shift};
}

/* Whether they are few, and all that the address may have. */
static bool can_follow(const twin_item *item, const twin_op *op, places p)
{
    const twin_bound *address = &item->bounds[op->a];
    if (twin_bound_is_exact(address)) {
        return true;
    }
    return address->kind == TWIN_BOUND_RANGE && !address->is_member &&
           address->span < TWIN_VIEW_MIDDLE && p.end - p.first <= (uint64_t)MOST_PLACES * op->shift;
}

/* A store that a device may make at a place unknown, or not at all. */
static void stray(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot)
{
    twin_operand address = operand(item, op->a);
    twin_storage *storage = spot->storage;
    if (storage && storage->space == TWIN_SPACE_PRIVATE) {
        twin_bounded_blur_private(m, item);
    } else if (storage && storage->space == TWIN_SPACE_LOCAL) {
        m->local_blurred = true;
    } else if (!storage || twin_integer_range(TWIN_IR_PTR, &address).span >= TWIN_VIEW_MIDDLE) {
        twin_bounded_stray(m, item, 1);
    } else if (twin_machine_is_alone(m)) {
        storage->strays++;
        item->strayed |= twin_storage_bit(m, storage);
    }
}

static bool is_blurred(const twin_machine *m, const twin_item *item, const twin_view *view)
{
    if (view->space == TWIN_SPACE_GLOBAL) {
        /* What has been written by the time that a ticket is drawn depends on who draws it. */
        return (item->is_anonymous && !item->has_last_ticket && view->storage->is_written) ||
               (!view->read_only &&
                ((item->strayed | m->group_strayed) & twin_storage_bit(m, view->storage)));
    }
    return view->space == TWIN_SPACE_LOCAL && m->local_blurred;
}

static twin_operand fetch(const twin_machine *m, const twin_item *item, const twin_op *op,
                          const twin_spot *spot)
{
    twin_ir_type type = type_of(op);
    twin_operand value = twin_range_read(spot->storage, spot->index, type);
    if (is_blurred(m, item, spot->view) ||
        (m->in->facts[op->number].unordered && !item->has_last_ticket) ||
        (value.bound.is_member && spot->view->space == TWIN_SPACE_GLOBAL)) {
        value.bound = TWIN_WILD;
    } else if (!twin_bound_is_exact(&item->bounds[op->a])) {
        places p = places_of(item, op, spot);
        value.bound = can_follow(item, op, p) ? value.bound : TWIN_WILD;
        for (uint64_t at = p.first; at < p.end && value.bound.kind != TWIN_BOUND_WILD;
             at += op->shift) {
            twin_operand other = twin_range_read(spot->storage, at, type);
            value.bound = twin_bound_either(type, &value, &other);
        }
    }
    return value;
}

static void set_result(twin_item *item, const twin_op *op, const twin_operand *value)
{
    if (op->d) {
        item->regs[op->d].bits = value->bits;
        item->regs[op->d].poison = 0;
        item->bounds[op->d] = value->bound;
    }
}

/* The common case of fetch(): an exact value, at an exact address, that nothing else can reach. */
static bool is_settled(const twin_machine *m, const twin_item *item, const twin_op *op,
                       const twin_spot *spot)
{
    const twin_site_facts *facts = &m->in->facts[op->number];
    const uint8_t *state = spot->storage->state;
    uint64_t states = state ? twin_bytes_read(state + spot->index, op->shift) : 0;
    return !(states & twin_state_word(TWIN_BYTE_KIND)) && !facts->unordered && !facts->contended &&
           twin_bound_is_exact(&item->bounds[op->a]) && !is_blurred(m, item, spot->view);
}

void twin_bounded_load(twin_machine *m, twin_item *item, const twin_op *op)
{
    twin_spot spot;
    bool inside = twin_spot_find(m, item, item->regs[op->a].bits, op->shift, &spot);
    if (inside && is_settled(m, item, op, &spot)) {
        item->regs[op->d].bits = twin_bytes_read(spot.storage->data + spot.index, op->shift);
        item->regs[op->d].poison = 0;
        twin_bound_set(&item->bounds[op->d], TWIN_BOUND_EXACT, 0, 0);
        return;
    }
    twin_operand value = {0, TWIN_WILD};
    if (inside) {
        value = fetch(m, item, op, &spot);
        if (m->in->facts[op->number].contended &&
            m->code->sites[op->number].swap == TWIN_SWAP_OTHER) {
            value.bound = TWIN_WILD;
        }
    }
    set_result(item, op, &value);
}

/* What a store or an atomic leaves in place of `old`, were it sure to happen there. */
static twin_operand updated(const twin_machine *m, const twin_item *item, const twin_op *op,
                            const twin_operand *old)
{
    twin_ir_inst *args[2];
    twin_ir_inst pure = twin_atomic_operation(op, args);
    twin_operand given[3] = {*old, operand(item, op->b), *old};
    twin_operand value = {twin_atomic_result(op, item->regs, old->bits), given[1].bound};
    if (op->inst->op == TWIN_IR_ATOMIC_CMPXCHG) {
        bool decided = m->code->sites[op->number].swap != TWIN_SWAP_OTHER ||
                       (twin_bound_is_exact(&old->bound) && twin_bound_is_exact(&given[1].bound));
        value.bound = !decided                     ? TWIN_WILD
                      : old->bits == given[1].bits ? item->bounds[op->c]
                                                   : old->bound;
    } else if (pure.op != TWIN_IR_CONST) {
        value.bound = twin_bound_operation(&pure, given, value.bits, &m->in->freedom);
    }
    return value;
}

static bool can_write(twin_machine *m, twin_storage *storage)
{
    if (storage->data != storage->initial && storage->low) {
        return true;
    }
    if (m->shares) {
        twin_machine_stop(m, TWIN_STOP_RESTART);
        return false;
    }
    return twin_machine_has(m, twin_storage_own(storage) && twin_storage_add_ranges(storage));
}

static void widen_shuffle(twin_storage *storage, places p)
{
    bool first = storage->shuffle_end == 0;
    storage->shuffle_start =
        first || p.first < storage->shuffle_start ? p.first : storage->shuffle_start;
    storage->shuffle_end = p.end > storage->shuffle_end ? p.end : storage->shuffle_end;
}

/* Whether the judge can tell, by value, the members that a device may add or leave out. */
static bool can_be_optional(twin_machine *m, const twin_item *item, const twin_op *op,
                            const twin_storage *storage)
{
    twin_operand address = operand(item, op->a);
    return storage && storage->space == TWIN_SPACE_GLOBAL && address.bound.is_ticket &&
           twin_integer_range(TWIN_IR_PTR, &address).span < TWIN_VIEW_MIDDLE &&
           !(op->inst->flags & (TWIN_IR_GAP | TWIN_IR_TO_FOURTH_MASK)) &&
           storage->spare_count < TWIN_MOST_SPARES && twin_machine_is_alone(m);
}

/* For a phantom's store, whose own place need not be in the buffer. */
static void add_spare(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot)
{
    twin_storage *storage = spot->storage;
    twin_operand value = operand(item, op->b);
    if (!can_be_optional(m, item, op, storage)) {
        stray(m, item, op, spot);
    } else if (can_write(m, storage) && twin_machine_has(m, twin_storage_add_spares(storage))) {
        twin_range_write(storage->spares, storage->spare_count++ * TWIN_SPARE_BYTES, type_of(op),
                         &value, true);
        widen_shuffle(storage, (places){spot->view->offset, spot->view->offset + spot->view->size});
        item->strayed |= twin_storage_bit(m, storage);
    }
}

static void shuffle(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot,
                    const twin_operand *value)
{
    twin_storage *storage = spot->storage;
    widen_shuffle(storage, places_of(item, op, spot));
    m->staged += storage->space == TWIN_SPACE_LOCAL && !value->bound.is_member;
    m->delivered += storage->space == TWIN_SPACE_GLOBAL && value->bound.is_member;
    twin_range_write(storage, spot->index, type_of(op), value, true);
    if (m->open_forks && can_be_optional(m, item, op, storage)) {
        storage->optional_count++;
        for (unsigned i = 0; i < op->shift; i++) {
            storage->state[spot->index + i] |= TWIN_BYTE_OPTIONAL;
        }
    } else if (m->open_forks) {
        stray(m, item, op, spot);
    }
}

/* The store lands on one of several places, or may not happen, so each may hold what it did or the
 * new value. */
static void scatter(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot,
                    twin_operand value)
{
    twin_storage *storage = spot->storage;
    twin_ir_type type = type_of(op);
    places p = places_of(item, op, spot);
    if (m->shares && storage->space == TWIN_SPACE_GLOBAL) {
        twin_machine_stop(m, TWIN_STOP_RESTART);
        return;
    }
    if (!can_follow(item, op, p)) {
        stray(m, item, op, spot);
        if (!m->is_phantom) {
            twin_range_write(storage, spot->index, type, &(twin_operand){value.bits, TWIN_WILD},
                             false);
        }
        return;
    }
    for (uint64_t at = p.first; at < p.end; at += op->shift) {
        twin_operand old = twin_range_read(storage, at, type);
        twin_operand fresh = updated(m, item, op, &old);
        if (op->inst->op == TWIN_IR_ATOMIC_CMPXCHG && at != spot->index) {
            /* What it was to be swapped for was computed from all of these places. */
            fresh = operand(item, op->c);
        }
        fresh.bound = value.bound.kind == TWIN_BOUND_WILD ? TWIN_WILD : fresh.bound;
        bool lands = at == spot->index && !m->is_phantom;
        twin_operand *kept = lands ? &fresh : &old;
        kept->bound = twin_bound_either(type, kept, lands ? &old : &fresh);
        twin_range_write(storage, at, type, kept, false);
    }
}

static void put(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot,
                twin_operand value)
{
    const twin_bound *address = &item->bounds[op->a];
    bool is_private = spot->storage->space == TWIN_SPACE_PRIVATE;
    if (!can_write(m, spot->storage)) {
        return;
    }
    /* Private memory is put right where the ways meet. */
    if ((item->doubt_count && !is_private) || m->in->facts[op->number].unordered) {
        value.bound = TWIN_WILD;
    }
    bool is_exact = twin_bound_is_exact(address);
    bool shuffles = op->code == TWIN_DO_STORE &&
                    ((address->is_ticket && !is_private) || (is_exact && value.bound.is_member));
    /* Which of two stores is the later may depend on who has the ticket. */
    bool competes = item->is_anonymous && !is_private && spot->storage->state[spot->index];
    if (shuffles && m->is_phantom) {
        add_spare(m, item, op, spot);
    } else if (shuffles) {
        shuffle(m, item, op, spot, &value);
    } else if (is_exact && !m->open_forks && !competes) {
        value.bound = value.bound.is_member ? TWIN_WILD : value.bound;
        twin_range_write(spot->storage, spot->index, type_of(op), &value, false);
    } else {
        scatter(m, item, op, spot, value);
    }
}

/* Storing a struct or a 3-vector leaves its padding unspecified (C99 6.2.6.1). */
static void free_padding(const twin_op *op, const twin_spot *spot)
{
    uint16_t flags = op->inst->flags;
    uint64_t ahead = (uint64_t)(flags & TWIN_IR_TO_FOURTH_MASK) / TWIN_IR_TO_FOURTH * op->shift;
    if ((ahead || (flags & TWIN_IR_GAP)) && spot->offset + ahead + op->shift <= spot->view->size) {
        memset(spot->storage->state + spot->index + ahead, TWIN_BYTE_PADDING, op->shift);
    }
}

void twin_bounded_store(twin_machine *m, twin_item *item, const twin_op *op)
{
    twin_spot spot;
    if (twin_spot_find(m, item, item->regs[op->a].bits, op->shift, &spot)) {
        put(m, item, op, &spot, operand(item, op->b));
        if (!m->stop) {
            free_padding(op, &spot);
        }
    } else if (m->is_phantom) {
        add_spare(m, item, op, &spot);
    } else {
        stray(m, item, op, &spot);
    }
}

/* Whether every device makes this access, at this address. */
static bool is_sure(const twin_machine *m, const twin_item *item, const twin_op *op)
{
    return !m->open_forks && !item->doubt_count && twin_bound_is_exact(&item->bounds[op->a]);
}

static void add_term(twin_sum *sum, double term)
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
static double slack_of(const twin_sum *sum, twin_ir_type type)
{
    int digits = type == TWIN_IR_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    if (sum->count < 3 || sum->size <= ldexp(1, digits + sum->quantum)) {
        return 0;
    }
    double error = (sum->count - 1) * ldexp(1, -digits);
    return error < 1 ? 2 * error / (1 - error) * sum->size : INFINITY;
}

static void allow_any_order(twin_machine *m, const twin_op *op, const twin_spot *spot,
                            double before, double term, bool was_summed)
{
    twin_storage *storage = spot->storage;
    twin_ir_type type = twin_float_type(op->shift);
    twin_operand value = twin_range_read(storage, spot->index, type);
    twin_interval interval;
    if (!twin_machine_has(m, twin_storage_add_sums(storage))) {
        return;
    }
    twin_sum *sum = &storage->sums[spot->index / 4];
    if (isfinite(before) && isfinite(term) && twin_float_interval(type, &value, &interval)) {
        if (!was_summed) {
            *sum = (twin_sum){.quantum = INT16_MAX};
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
    twin_range_write(storage, spot->index, type, &value, false);
    for (unsigned i = 0; i < op->shift; i++) {
        storage->state[spot->index + i] |= TWIN_BYTE_SUMMED;
    }
}

static double term_of(const twin_item *item, const twin_op *op, double before, uint64_t after)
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
static twin_bound ticket_of(const twin_machine *m, const twin_op *op, const twin_spot *spot,
                            const twin_operand *old)
{
    twin_counter *c = &m->in->counters[spot->view - m->views];
    c->issued = true;
    int64_t least = c->uneven && c->least_after < c->least ? c->least_after : c->least;
    int64_t most = c->uneven && c->most_after > c->most ? c->most_after : c->most;
    twin_bound bound =
        twin_integer_bound(op->inst->type, (uint64_t)least, (uint64_t)most - (uint64_t)least);
    if (c->is_open || !twin_bound_is_exact(&old->bound) || (c->rises && c->falls)) {
        bound = TWIN_WILD;
    }
    bound.is_ticket = bound.kind != TWIN_BOUND_EXACT && !(c->rises && c->falls);
    return bound;
}

bool twin_addition_is_sure(const twin_machine *m, const twin_item *item, const twin_op *op)
{
    return is_sure(m, item, op) && twin_bound_is_exact(&item->bounds[op->b]);
}

/* Whether a device may make other additions to the counter than the twin. The tickets before the
 * first such addition were bounded too tightly, so the run starts again. */
static bool is_open(twin_machine *m, const twin_item *item, const twin_op *op,
                    const twin_spot *spot)
{
    twin_counter *c = &m->in->counters[spot->view - m->views];
    if (!twin_addition_is_sure(m, item, op) && !c->is_open) {
        c->is_open = true;
        twin_machine_stop(m, c->issued ? TWIN_STOP_RESTART : TWIN_RUNNING);
    }
    return c->is_open;
}

static bool excludes(twin_ir_type type, const twin_operand *value, uint64_t bits)
{
    twin_bound range = twin_integer_range(type, value);
    return ((bits - range.first) & twin_ir_type_mask(type)) > range.span;
}

/* A compare-and-swap that expects a constant claims an empty slot. If no other atomic writes to the
 * buffer, a slot that someone surely tries to claim does not end empty, and one that never was
 * empty stays as it is. False where it is neither. */
static bool claim(twin_machine *m, const twin_item *item, const twin_op *op, const twin_spot *spot,
                  const twin_operand *own)
{
    twin_storage *storage = spot->storage;
    twin_ir_type type = type_of(op);
    if (op->inst->op != TWIN_IR_ATOMIC_CMPXCHG || op->inst->args[1]->op != TWIN_IR_CONST ||
        storage->space != TWIN_SPACE_GLOBAL || storage->atomic_site != op->number + 1 ||
        m->in->facts[op->number].mixed || m->in->facts[op->number].unordered ||
        !twin_bound_is_exact(&item->bounds[op->a]) || !can_write(m, storage)) {
        return false;
    }
    uint64_t empty = item->regs[op->b].bits;
    twin_operand offered = operand(item, op->c);
    bool is_taken = excludes(type, own, empty);
    if (!is_taken && !(is_sure(m, item, op) && excludes(type, &offered, empty))) {
        return false;
    }
    if (!is_taken || twin_bytes_read(storage->state + spot->index, op->shift)) {
        twin_operand value = {twin_atomic_result(op, item->regs, own->bits),
                              twin_integer_bound(type, empty + 1, twin_ir_type_mask(type) - 1)};
        twin_range_write(storage, spot->index, type, &value, false);
    }
    return true;
}

/* What an atomic that writes leaves in memory. */
static void update(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot,
                   bool contended)
{
    twin_storage *storage = spot->storage;
    twin_swap_kind swap = m->code->sites[op->number].swap;
    twin_ir_op kind = op->inst->op;
    twin_operand own = twin_range_read(storage, spot->index, type_of(op));
    bool is_only = !storage->atomic_site || storage->atomic_site == op->number + 1;
    bool known_swap = swap != TWIN_SWAP_OTHER;
    bool swapped = kind != TWIN_IR_ATOMIC_CMPXCHG || own.bits == item->regs[op->b].bits;
    storage->atomic_site = is_only ? op->number + 1 : UINT64_MAX;
    if (known_swap ? !swapped || swap == TWIN_SWAP_TAKE
                   : contended && claim(m, item, op, spot, &own)) {
        return;
    }
    twin_operand value = updated(m, item, op, &own);
    bool was_summed = storage->state && (storage->state[spot->index] & TWIN_BYTE_SUMMED);
    bool is_raced = contended && !known_swap;
    if (m->in->facts[op->number].mixed || (is_raced && kind == TWIN_IR_ATOMIC_CMPXCHG) ||
        (spot->view->space == TWIN_SPACE_LOCAL && m->local_blurred)) {
        value.bound = TWIN_WILD;
    } else if (is_raced && (kind == TWIN_IR_ATOMIC_XCHG || kind == TWIN_IR_ATOMIC_STORE)) {
        value.bound = twin_bound_either(type_of(op), &value, &own);
    }
    put(m, item, op, spot, value);
    if (contended && !m->stop && (kind == TWIN_IR_ATOMIC_FADD || swap == TWIN_SWAP_FLOAT_SUM)) {
        double before = twin_float_of(twin_float_type(op->shift), own.bits);
        allow_any_order(m, op, spot, before, term_of(item, op, before, value.bits), was_summed);
    }
}

/* In the run for bounds by ticket, where a counter and its tickets are exact. */
static void draw(twin_machine *m, twin_item *item, const twin_op *op, const twin_spot *spot)
{
    twin_operand ticket = twin_range_read(spot->storage, spot->index, type_of(op));
    twin_operand next = {twin_atomic_result(op, item->regs, ticket.bits), TWIN_EXACT};
    bool has_strayed = spot->storage->strays || m->strays;
    ticket.bound = has_strayed ? TWIN_WILD : ticket.bound;
    if (can_write(m, spot->storage) && twin_ticket_draw(m, item, op, spot, &ticket)) {
        twin_range_write(spot->storage, spot->index, type_of(op), &next, false);
    }
    set_result(item, op, &ticket);
}

void twin_bounded_atomic(twin_machine *m, twin_item *item, const twin_op *op)
{
    const twin_site *site = &m->code->sites[op->number];
    const twin_site_facts *facts = &m->in->facts[op->number];
    twin_ir_op kind = op->inst->op;
    twin_spot spot;
    if (!twin_spot_find(m, item, item->regs[op->a].bits, op->shift, &spot)) {
        if (site->writes) {
            stray(m, item, op, &spot);
        }
        twin_machine_stop(m, m->in->tickets ? TWIN_STOP_FAULT : TWIN_RUNNING);
        set_result(item, op, &(twin_operand){0, TWIN_WILD});
        return;
    }
    if (m->in->tickets && site->draws) {
        draw(m, item, op, &spot);
        return;
    }
    if (m->in->tickets) {
        twin_ticket_pass_by(m, item, &spot);
    }
    twin_operand old = fetch(m, item, op, &spot);
    /* The checks have not seen who meets on a way that the twin does not take. */
    bool contended = (kind == TWIN_IR_ATOMIC_ADD && is_open(m, item, op, &spot)) ||
                     facts->contended || m->open_forks;
    bool known_swap = site->swap != TWIN_SWAP_OTHER;
    if (site->writes) {
        update(m, item, op, &spot, contended);
    }
    if (contended && !known_swap) {
        old.bound =
            kind == TWIN_IR_ATOMIC_ADD && !facts->mixed ? ticket_of(m, op, &spot, &old) : TWIN_WILD;
    } else if (kind == TWIN_IR_ATOMIC_XCHG && site->swap == TWIN_SWAP_FLOAT_SUM) {
        /* The two exchanges count as one addition, after which nothing is left to add. */
        old = (twin_operand){0, TWIN_EXACT};
    }
    item->swapping = known_swap && site->writes && site->swap != TWIN_SWAP_TAKE;
    set_result(item, op, &old);
}
