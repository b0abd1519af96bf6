/* Lists a function's compare-and-swaps, and answers the questions that the other parts share. */
#include "emu/analysis/cas/finder.h"

enum {
    DEEPEST_SEARCH = 8
};

static bool compares(const twin_ir_inst *test, const twin_ir_inst *a, const twin_ir_inst *b)
{
    const twin_ir_inst *left = twin_cas_resolve(test->args[0]);
    const twin_ir_inst *right = twin_cas_resolve(test->args[1]);
    return (left == a && right == b) || (left == b && right == a);
}

twin_ir_inst *twin_cas_resolve(const twin_ir_inst *value)
{
    twin_ir_inst *bare = twin_inst_uncast(value);
    const twin_ir_inst *test = bare->op == TWIN_IR_SELECT ? bare->args[0] : NULL;
    if (!test || (test->op != TWIN_IR_EQ && test->op != TWIN_IR_NE)) {
        return bare;
    }
    twin_ir_inst *if_unequal = twin_inst_uncast(bare->args[test->op == TWIN_IR_EQ ? 2 : 1]);
    const twin_ir_inst *if_equal = twin_inst_uncast(bare->args[test->op == TWIN_IR_EQ ? 1 : 2]);
    const bool of_swap = if_unequal->op == TWIN_IR_ATOMIC_CMPXCHG;
    return of_swap && compares(test, if_unequal, twin_cas_resolve(if_equal)) ? if_unequal : bare;
}

bool twin_cas_is_outcome(const twin_cas_site *site, const twin_ir_inst *inst)
{
    const bool is_test = inst->op == TWIN_IR_EQ || inst->op == TWIN_IR_NE ||
                         inst->op == TWIN_IR_FEQ || inst->op == TWIN_IR_FNE;
    return is_test && compares(inst, site->swap, site->expected);
}

/* A macro that names `sums[bins[i]]` twice loads the index twice. If that changes in between, its
 * own read races. */
static bool is_same_value(const twin_ir_inst *a, const twin_ir_inst *b, int depth)
{
    if (a == b) {
        return true;
    }
    bool same = a->op == b->op && a->type == b->type && a->bits == b->bits && a->text == b->text &&
                a->arg_count == b->arg_count && depth < DEEPEST_SEARCH &&
                (twin_ir_op_is(a->op, TWIN_OP_PURE) || a->op == TWIN_IR_LOAD);
    for (uint32_t i = 0; same && i < a->arg_count; i++) {
        same = is_same_value(a->args[i], b->args[i], depth + 1);
    }
    return same;
}

bool twin_cas_shares_slot(const twin_cas_site *site, const twin_ir_inst *inst)
{
    const bool reads = inst->op == TWIN_IR_LOAD || inst->op == TWIN_IR_ATOMIC_LOAD ||
                       inst->op == TWIN_IR_ATOMIC_CMPXCHG;
    return reads && twin_access_size(inst) == twin_access_size(site->swap) &&
           is_same_value(inst->args[0], site->swap->args[0], 0);
}

bool twin_cas_has_effect(const twin_cas_finder *f, const twin_ir_inst *inst)
{
    switch (inst->op) {
    case TWIN_IR_SET:
    case TWIN_IR_IF:
    case TWIN_IR_BLOCK:
    case TWIN_IR_LOOP:
    case TWIN_IR_BREAK:
        return false;
    case TWIN_IR_CALL:
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            if (inst->args[i]->type == TWIN_IR_PTR) {
                return true;
            }
        }
        return f->traits[inst->callee->id].writes;
    default:
        return twin_ir_op_is(inst->op, TWIN_OP_EFFECT);
    }
}

bool twin_cas_is_within(const twin_cas_finder *f, const twin_ir_inst *inst,
                        const twin_ir_inst *construct)
{
    const uint32_t at = f->live.extent[inst->id].start;
    return construct && at >= f->live.extent[construct->id].start &&
           at <= f->live.extent[construct->id].end;
}

static bool holds_float(const twin_cas_finder *f, const twin_ir_inst *value, int depth)
{
    bool holds = value->op == TWIN_IR_BITCAST;
    if (value->op == TWIN_IR_SELECT && depth < DEEPEST_SEARCH) {
        holds =
            holds_float(f, value->args[1], depth + 1) || holds_float(f, value->args[2], depth + 1);
    }
    const twin_ir_inst *set = value->op == TWIN_IR_GET ? f->last_set[value->var->id] : NULL;
    for (; set && !holds && depth < DEEPEST_SEARCH; set = f->previous_set[set->id]) {
        holds = holds_float(f, set->args[0], depth + DEEPEST_SEARCH / 2);
    }
    return holds;
}

static void survey(twin_cas_finder *f, const twin_ir_block *block, const twin_ir_inst *loop)
{
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        f->facts[inst->id].result_used =
            twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) && f->live.uses[inst->id];
        if (inst->op == TWIN_IR_SET) {
            f->previous_set[inst->id] = f->last_set[inst->var->id];
            f->last_set[inst->var->id] = inst;
        } else if (inst->op == TWIN_IR_ATOMIC_CMPXCHG) {
            const twin_cas_site site = {
                .swap = inst, .expected = twin_cas_resolve(inst->args[1]), .loop = loop};
            TWIN_PUSH(f->arena, f->sites, f->site_count, site);
        }
        survey(f, &inst->body, inst->op == TWIN_IR_LOOP ? inst : loop);
        survey(f, &inst->otherwise, loop);
        if (inst->op == TWIN_IR_LOOP && !f->func->has_labels) {
            twin_cas_find_exchanges(f->facts, &inst->body);
        }
    }
}

const twin_cas_facts *twin_cas_find(twin_arena *arena, const twin_ir_func *func,
                                    const twin_traits *traits)
{
    const size_t count = func->inst_count;
    twin_cas_finder f = {.arena = arena,
                         .func = func,
                         .traits = traits,
                         .last_set = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, func->var_count),
                         .previous_set = TWIN_NEW_ARRAY(arena, const twin_ir_inst *, count),
                         .confirmed_by = TWIN_NEW_ARRAY(arena, const twin_cas_site *, count),
                         .varies = TWIN_NEW_ARRAY(arena, bool, count),
                         .facts = TWIN_NEW_ARRAY(arena, twin_cas_facts, count)};
    twin_liveness_find(&f.live, arena, func);
    survey(&f, &func->body, NULL);
    for (size_t i = 0; i < f.site_count; i++) {
        const twin_ir_inst *swap = f.sites[i].swap;
        f.facts[swap->id].on_floats = holds_float(&f, swap->args[2], 0);
    }
    if (f.site_count && !func->has_labels) {
        twin_cas_find_loops(&f);
        twin_cas_find_guesses(&f);
    }
    return f.facts;
}
