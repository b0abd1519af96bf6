/* Finds what the loop round a compare-and-swap does, however it is spelled, by conditional constant
 * propagation: once assuming that the swap always fails, and then that it succeeds. */
#include "emu/analysis/cas/finder.h"

#include "emu/ir/evaluate.h"

#include <string.h>

typedef struct lattice {
    enum {
        UNSET,
        CONSTANT,
        UNKNOWN
    } level;
    uint64_t bits;
    bool varies; /* it depends on the slot, or on the number of attempts */
} lattice;

/* What one iteration may do. */
typedef struct iteration {
    bool attempts, leaves, repeats;
    bool has_effects, has_loads; /* other than on the slot */
    bool leaks; /* a value that varies reaches an effect, a branch or the code after the loop */
} iteration;

typedef struct propagator {
    twin_cas_finder *f;
    twin_cas_site *site;
    bool succeeds;
    iteration did;
    lattice *values;      /* by id */
    bool *is_left;        /* by id: a BREAK to it has been reached */
    lattice *head, *vars; /* by variable: at the start of the iteration, and as set in it */
} propagator;

static lattice meet(lattice a, lattice b)
{
    const bool differ = a.level && b.level && (a.level != b.level || a.bits != b.bits);
    lattice result = differ ? (lattice){.level = UNKNOWN} : a.level ? a : b;
    result.varies = a.varies || b.varies;
    return result;
}

static lattice value_of(const propagator *p, const twin_ir_inst *value)
{
    if (value->op == TWIN_IR_CONST || value->op == TWIN_IR_UNSET) {
        return (lattice){value->op == TWIN_IR_CONST ? CONSTANT : UNSET, value->bits, false};
    }
    return twin_cas_is_within(p->f, value, p->site->loop) ? p->values[value->id]
                                                          : (lattice){.level = UNKNOWN};
}

static lattice compute(const propagator *p, const twin_ir_inst *inst)
{
    if (twin_cas_is_outcome(p->site, inst)) {
        const bool if_equal = inst->op == TWIN_IR_EQ || inst->op == TWIN_IR_FEQ;
        return (lattice){CONSTANT, p->succeeds == if_equal, false};
    }
    if (inst->op == TWIN_IR_GET && inst->var->carried) {
        lattice start = inst->var->join == p->site->loop ? p->head[inst->var->id] : (lattice){0};
        return start.level == CONSTANT ? start
                                       : (lattice){UNKNOWN, 0, inst->var->join == p->site->loop};
    }
    if (inst->op == TWIN_IR_GET) {
        return p->vars[inst->var->id];
    }
    if (inst->op == TWIN_IR_SELECT && value_of(p, inst->args[0]).level == CONSTANT) {
        return value_of(p, inst->args[value_of(p, inst->args[0]).bits ? 1 : 2]);
    }
    lattice result = {UNKNOWN, 0, twin_cas_shares_slot(p->site, inst)};
    uint64_t args[3] = {0};
    bool known = twin_ir_op_is(inst->op, TWIN_OP_PURE) && inst->arg_count;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const lattice arg = value_of(p, inst->args[i]);
        known = known && arg.level == CONSTANT;
        args[known ? i : 0] = arg.bits;
        result.varies |= arg.varies;
    }
    if (known && twin_ir_evaluate(inst, args, &result.bits)) {
        result.level = CONSTANT;
    }
    return result;
}

static void follow_set(propagator *p, const twin_ir_inst *set)
{
    const twin_ir_var *var = set->var;
    const lattice value = value_of(p, set->args[0]);
    const bool is_followed = var->join && twin_cas_is_within(p->f, var->join, p->site->loop) &&
                             var->carried == (var->join == p->site->loop);
    p->vars[var->id] = meet(p->vars[var->id], value);
    p->did.leaks |= value.varies && !is_followed;
}

/* Returns whether control can reach the end of the block. */
static bool follow(propagator *p, const twin_ir_block *block)
{
    bool goes_on = true;
    for (const twin_ir_inst *inst = block->first; inst && goes_on; inst = inst->next) {
        const lattice value = p->values[inst->id] = compute(p, inst);
        if (!p->succeeds) {
            p->f->confirmed_by[inst->id] = NULL;
            p->f->varies[inst->id] = value.varies;
        }
        if (inst == p->site->swap) {
            p->did.attempts = true;
        } else if (inst->op == TWIN_IR_SET) {
            follow_set(p, inst);
        } else if (inst->op == TWIN_IR_BREAK) {
            p->did.leaves |= twin_cas_is_within(p->f, p->site->loop, inst->target);
            p->is_left[inst->target->id] = true;
            goes_on = false;
        } else if (inst->op == TWIN_IR_IF) {
            const lattice test = value_of(p, inst->args[0]);
            const bool both = test.level != CONSTANT;
            p->did.leaks |= both && test.varies;
            goes_on = (both || test.bits) && follow(p, &inst->body);
            goes_on |= (both || !test.bits) && follow(p, &inst->otherwise);
        } else if (inst->op == TWIN_IR_BLOCK || inst->op == TWIN_IR_LOOP) {
            p->is_left[inst->id] = false;
            goes_on = follow(p, &inst->body) && inst->op == TWIN_IR_BLOCK;
            goes_on |= p->is_left[inst->id];
        } else if (inst->op == TWIN_IR_ATOMIC_CMPXCHG || !twin_cas_shares_slot(p->site, inst)) {
            const bool has_effect = twin_cas_has_effect(p->f, inst);
            p->did.has_effects |= has_effect;
            p->did.has_loads |= inst->op == TWIN_IR_LOAD || inst->op == TWIN_IR_CALL;
            p->did.leaks |= has_effect && value.varies;
        }
    }
    return goes_on;
}

static iteration iterate(propagator *p, bool succeeds)
{
    memset(p->vars, 0, p->f->func->var_count * sizeof *p->vars);
    p->succeeds = succeeds;
    p->did = (iteration){0};
    p->did.repeats = follow(p, &p->site->loop->body);
    return p->did;
}

/* A phi's first SET gives its value on entry to its loop. */
static void enter(propagator *p)
{
    for (size_t i = 0; i < p->f->func->var_count; i++) {
        const twin_ir_inst *set = p->f->last_set[i];
        p->head[i] = (lattice){0};
        for (; set && set->var->join == p->site->loop; set = p->f->previous_set[set->id]) {
            p->head[i] = value_of(p, set->args[0]);
        }
    }
}

static iteration fail_for_ever(propagator *p)
{
    iteration did;
    for (bool changed = true; changed;) {
        did = iterate(p, false);
        changed = false;
        for (size_t i = 0; i < p->f->func->var_count; i++) {
            const lattice met = meet(p->head[i], p->vars[i]);
            changed |= met.level != p->head[i].level;
            p->head[i] = met;
        }
    }
    return did;
}

/* Whether a success ends the loop, at once or by a flag at the start of the next iteration. */
static bool ends_on_success(propagator *p, bool *leaks)
{
    iteration did = iterate(p, true);
    *leaks = did.leaks;
    p->site->ends_late = !did.leaves;
    if (!did.attempts || !did.repeats) {
        return did.attempts;
    }
    memcpy(p->head, p->vars, p->f->func->var_count * sizeof *p->vars);
    did = iterate(p, true);
    *leaks |= did.leaks;
    return !did.attempts && !did.repeats;
}

/* Whether each retry expects what the slot has just been seen to hold. Otherwise the loop waits
 * for some other work-item, as a lock does. */
static bool expects_fresh_value(const twin_cas_finder *f, const twin_cas_site *site)
{
    const twin_ir_inst *fresh = site->expected;
    if (fresh->op == TWIN_IR_GET && fresh->var->carried && fresh->var->join == site->loop) {
        fresh = twin_cas_resolve(f->last_set[fresh->var->id]->args[0]);
    }
    return twin_cas_is_within(f, fresh, site->loop) && twin_cas_shares_slot(site, fresh);
}

/* `old` has a bit for each operand that is the slot's old value. */
static twin_cas_kind kind_of(twin_ir_op op, unsigned old)
{
    switch (op) {
    case TWIN_IR_FADD:
        return old == 1 || old == 2 ? TWIN_CAS_FLOAT_SUM : TWIN_CAS_OTHER;
    case TWIN_IR_FSUB:
        return old == 1 ? TWIN_CAS_FLOAT_SUM : TWIN_CAS_OTHER;
    case TWIN_IR_FMULADD:
    case TWIN_IR_FMA:
        return old == 4 ? TWIN_CAS_FLOAT_SUM : TWIN_CAS_OTHER;
    case TWIN_IR_SUB:
        return old == 1 ? TWIN_CAS_EXACT : TWIN_CAS_OTHER;
    case TWIN_IR_ADD:
    case TWIN_IR_AND:
    case TWIN_IR_OR:
    case TWIN_IR_XOR:
    case TWIN_IR_SMIN:
    case TWIN_IR_UMIN:
    case TWIN_IR_SMAX:
    case TWIN_IR_UMAX:
    case TWIN_IR_FMIN:
    case TWIN_IR_FMAX:
        return old == 1 || old == 2 ? TWIN_CAS_EXACT : TWIN_CAS_OTHER;
    default:
        return TWIN_CAS_OTHER;
    }
}

static void mark_confirmed(twin_ir_inst *inst, void *context)
{
    const propagator *p = context;
    p->f->confirmed_by[inst->id] = p->site;
}

static void examine(propagator *p)
{
    twin_cas_finder *f = p->f;
    twin_cas_site *site = p->site;
    twin_ir_walk(&site->loop->body, mark_confirmed, p);
    enter(p);
    const iteration failing = fail_for_ever(p);
    site->retries = !failing.leaves;

    twin_ir_inst *address = site->swap->args[0];
    twin_ir_inst *update = twin_inst_uncast(site->swap->args[2]);
    twin_ir_inst *operand = NULL;
    bool fits = site->retries && !failing.has_effects && !failing.leaks &&
                !value_of(p, address).varies && expects_fresh_value(f, site);
    unsigned old = 0;
    for (uint32_t i = 0; fits && i < update->arg_count && i < 3; i++) {
        if (twin_cas_resolve(update->args[i]) == site->expected) {
            old |= 1u << i;
        } else {
            operand = update->args[i];
            fits = !value_of(p, operand).varies;
        }
    }
    const twin_cas_kind kind = fits ? kind_of(update->op, old) : TWIN_CAS_OTHER;
    bool shows_old_value;
    if (!ends_on_success(p, &shows_old_value) || kind == TWIN_CAS_OTHER) {
        return;
    }
    f->facts[site->swap->id].kind = shows_old_value ? TWIN_CAS_OTHER : kind;
    if (operand && update->arg_count == 2 && !failing.has_loads &&
        !twin_cas_is_within(f, address, site->loop) &&
        !twin_cas_is_within(f, operand, site->loop)) {
        f->facts[site->loop->id] = (twin_cas_facts){
            .swap = site->swap, .expected = site->expected, .update = update, .operand = operand};
    }
}

void twin_cas_find_loops(twin_cas_finder *f)
{
    propagator p = {.f = f,
                    .values = TWIN_NEW_ARRAY(f->arena, lattice, f->func->inst_count),
                    .is_left = TWIN_NEW_ARRAY(f->arena, bool, f->func->inst_count),
                    .head = TWIN_NEW_ARRAY(f->arena, lattice, f->func->var_count),
                    .vars = TWIN_NEW_ARRAY(f->arena, lattice, f->func->var_count)};
    /* Outer loops go first, so that an inner loop's own swap has the last word on it. */
    for (uint32_t at = 1; at < f->live.end; at++) {
        for (p.site = f->sites; p.site < f->sites + f->site_count; p.site++) {
            if (p.site->loop && f->live.extent[p.site->loop->id].start == at) {
                examine(&p);
            }
        }
    }
}
