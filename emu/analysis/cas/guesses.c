/* Finds the reads that are only guesses for a compare-and-swap, by taint analysis from each.
 *
 * A tainted value may be what a swap of the same slot expects. The swap may store anything that is
 * computed from that very value, and once it has succeeded, all such values are clean. Until then a
 * tainted branch may decide whether to try or to give up, and no other effect. */
#include "emu/analysis/cas/finder.h"

#include <string.h>

typedef struct tracer {
    twin_cas_finder *f;
    const twin_ir_inst *read;
    twin_cas_site **sites; /* of the read's slot */
    size_t site_count;
    bool *tainted;        /* by id; of a LOOP: the number of its iterations is */
    bool *tainted_vars;   /* by variable */
    uint32_t steered_end; /* the last position that a tainted branch controls */
    bool changed, escapes;

    /* For derives_from(). */
    const twin_ir_inst **assumed; /* by id: what it has been held against in this query */
    uint32_t *query_of, query;
} tracer;

static bool is_tainted(const tracer *t, const twin_ir_inst *value)
{
    return t->tainted[twin_cas_resolve(value)->id];
}

static bool derives_from(tracer *t, const twin_ir_inst *value, const twin_ir_inst *guess,
                         bool late);

static bool branches_derive_from(tracer *t, const twin_ir_inst *construct,
                                 const twin_ir_inst *guess, bool late)
{
    bool derives = construct->op != TWIN_IR_IF || derives_from(t, construct->args[0], guess, late);
    for (int arm = 0; arm < 2; arm++) {
        const twin_ir_inst *inst = arm ? construct->otherwise.first : construct->body.first;
        for (; inst && derives; inst = inst->next) {
            derives = branches_derive_from(t, inst, guess, late);
        }
    }
    return derives;
}

static bool is_paired(const twin_ir_var *phi, const twin_ir_inst *guess)
{
    return guess->op == TWIN_IR_GET && guess->var->join == phi->join &&
           guess->var->carried == phi->carried;
}

static bool phi_derives_from(tracer *t, const twin_ir_var *phi, const twin_ir_inst *guess,
                             bool late)
{
    const twin_cas_finder *f = t->f;
    const twin_ir_inst *set = f->last_set[phi->id];
    if (is_paired(phi, guess)) {
        const twin_ir_inst *other = f->last_set[guess->var->id];
        while (set && other &&
               derives_from(t, set->args[0], twin_cas_resolve(other->args[0]), late)) {
            set = f->previous_set[set->id];
            other = f->previous_set[other->id];
        }
        return !set;
    }
    late = late && !phi->carried;
    while (set && derives_from(t, set->args[0], guess, late)) {
        set = f->previous_set[set->id];
    }
    return !set && phi->join && branches_derive_from(t, phi->join, guess, late);
}

/* Whether all the taint of `value` comes by way of `guess`. If `late`, the guess may be that of the
 * iteration before. A cycle holds unless something on it fails. */
static bool derives_from(tracer *t, const twin_ir_inst *value, const twin_ir_inst *guess, bool late)
{
    value = twin_cas_resolve(value);
    if (value == guess || !t->tainted[value->id]) {
        return true;
    }
    /* What a loop carries comes from an earlier read than a guess that is made inside it. */
    const twin_ir_var *phi = value->op == TWIN_IR_GET ? value->var : NULL;
    if (phi && phi->carried && !late && twin_cas_is_within(t->f, guess, phi->join) &&
        !is_paired(phi, guess)) {
        return false;
    }
    if (t->query_of[value->id] == t->query && t->assumed[value->id] == guess) {
        return true;
    }
    t->query_of[value->id] = t->query;
    t->assumed[value->id] = guess;
    if (phi) {
        return phi_derives_from(t, phi, guess, late);
    }
    bool derives = value != t->read;
    for (uint32_t i = 0; derives && i < value->arg_count; i++) {
        derives = derives_from(t, value->args[i], guess, late);
    }
    return derives;
}

static bool is_checked_by(tracer *t, const twin_ir_inst *value, const twin_cas_site *site,
                          bool late)
{
    t->query++;
    return derives_from(t, value, site->expected, late);
}

static void taint(tracer *t, bool *flag, bool holds)
{
    t->changed |= holds && !*flag;
    *flag |= holds;
}

static void steer(tracer *t, const twin_ir_inst *construct)
{
    const uint32_t end = t->f->live.extent[construct->id].end;
    t->steered_end = end > t->steered_end ? end : t->steered_end;
}

/* The site of the slot whose loop holds `inst`, or NULL. */
static const twin_cas_site *site_round(const tracer *t, const twin_ir_inst *inst)
{
    const twin_cas_site *found = NULL;
    for (size_t i = 0; i < t->site_count; i++) {
        found = twin_cas_is_within(t->f, inst, t->sites[i]->loop) ? t->sites[i] : found;
    }
    return found;
}

/* Whether going from `inst` to the end of `construct` gives up a loop of the slot. */
static bool gives_up(const tracer *t, const twin_ir_inst *inst, const twin_ir_inst *construct)
{
    const twin_cas_site *site = site_round(t, inst);
    return site && twin_cas_is_within(t->f, site->loop, construct);
}

/* As in pushing onto a list: each retry stores over the last, so only the confirmed guess stays. */
static bool is_overwritten(tracer *t, const twin_ir_inst *store)
{
    const twin_cas_site *site = site_round(t, store);
    return store->op == TWIN_IR_STORE && site && site->retries &&
           !t->f->varies[store->args[0]->id] && !is_tainted(t, store->args[0]) &&
           is_checked_by(t, store->args[1], site, false);
}

static void trace(twin_ir_inst *inst, void *context)
{
    tracer *t = context;
    const twin_cas_site *confirmed_by = t->f->confirmed_by[inst->id];
    const bool confirmed = confirmed_by && twin_cas_shares_slot(confirmed_by, t->read);
    const bool steered = !confirmed && t->f->live.extent[inst->id].start <= t->steered_end;
    bool tainted = false;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        tainted |=
            is_tainted(t, inst->args[i]) &&
            !(confirmed && is_checked_by(t, inst->args[i], confirmed_by, confirmed_by->ends_late));
    }
    for (size_t i = 0; i < t->site_count; i++) {
        if (inst == t->sites[i]->swap) {
            t->escapes |= is_tainted(t, inst->args[0]) ||
                          !is_checked_by(t, inst->args[2], t->sites[i], false);
        }
        if (inst == t->sites[i]->swap || twin_cas_is_outcome(t->sites[i], inst)) {
            return;
        }
    }
    if (inst->op == TWIN_IR_SET) {
        const bool chosen = steered && (inst->var->carried || !gives_up(t, inst, inst->var->join));
        taint(t, &t->tainted_vars[inst->var->id], tainted || chosen);
    } else if (inst->op == TWIN_IR_GET) {
        taint(t, &t->tainted[inst->id], t->tainted_vars[inst->var->id]);
    } else if ((inst->op == TWIN_IR_IF && tainted) ||
               (inst->op == TWIN_IR_LOOP && t->tainted[inst->id])) {
        steer(t, inst);
    } else if (inst->op == TWIN_IR_BREAK && steered && !gives_up(t, inst, inst->target)) {
        steer(t, inst->target);
        taint(t, &t->tainted[inst->target->id], true);
    } else if (twin_cas_has_effect(t->f, inst)) {
        const bool only_orders = inst->op == TWIN_IR_FENCE || inst->op == TWIN_IR_ATOMIC_LOAD;
        t->escapes |= (steered && !only_orders) || (tainted && !is_overwritten(t, inst));
    } else {
        taint(t, &t->tainted[inst->id], tainted);
    }
}

static void propagate(tracer *t)
{
    const twin_ir_func *func = t->f->func;
    memset(t->tainted, 0, func->inst_count * sizeof *t->tainted);
    memset(t->tainted_vars, 0, func->var_count * sizeof *t->tainted_vars);
    t->tainted[t->read->id] = true;
    t->escapes = false;
    do {
        t->changed = false;
        t->steered_end = 0;
        twin_ir_walk(&func->body, trace, t);
    } while (t->changed);
    for (size_t i = 0; i < func->result_count; i++) {
        t->escapes |= t->tainted_vars[func->results[i]->id];
    }
}

static void examine(twin_ir_inst *read, void *context)
{
    tracer *t = context;
    twin_cas_finder *f = t->f;
    bool loops = false;
    t->read = read;
    t->site_count = 0;
    for (size_t i = 0; read->op != TWIN_IR_ATOMIC_CMPXCHG && i < f->site_count; i++) {
        if (twin_cas_shares_slot(&f->sites[i], read)) {
            t->sites[t->site_count++] = &f->sites[i];
            loops |= f->sites[i].loop != NULL;
        }
    }
    if (!loops) {
        return;
    }
    propagate(t);
    size_t fed = 0;
    bool is_guess = !t->escapes;
    for (size_t i = 0; i < t->site_count; i++) {
        twin_cas_facts *swap = &f->facts[t->sites[i]->swap->id];
        if (is_tainted(t, t->sites[i]->expected)) {
            is_guess &= swap->result_used; /* or a failure would go unnoticed */
            swap->kind = t->escapes ? TWIN_CAS_OTHER : swap->kind;
            f->facts[read->id].kind = fed++ ? TWIN_CAS_OTHER : swap->kind;
        }
    }
    f->facts[read->id].is_guess = is_guess && fed && read->op == TWIN_IR_LOAD;
}

void twin_cas_find_guesses(twin_cas_finder *f)
{
    const twin_ir_func *func = f->func;
    tracer t = {.f = f,
                .sites = TWIN_NEW_ARRAY(f->arena, twin_cas_site *, f->site_count),
                .tainted = TWIN_NEW_ARRAY(f->arena, bool, func->inst_count),
                .tainted_vars = TWIN_NEW_ARRAY(f->arena, bool, func->var_count),
                .assumed = TWIN_NEW_ARRAY(f->arena, const twin_ir_inst *, func->inst_count),
                .query_of = TWIN_NEW_ARRAY(f->arena, uint32_t, func->inst_count)};
    twin_ir_walk(&func->body, examine, &t);
}
