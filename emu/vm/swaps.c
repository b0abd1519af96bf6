/* Recognises compare-and-swap loops.
 *   do { seen = *slot; wanted = seen + x; } while (cmpxchg(slot, seen, wanted) != seen);
 * The plain read races with other work-items, harmlessly. If nothing else looks at what was seen,
 * the loop is one atomic update, whose result can be bounded whatever the order. So is a sum by
 * two exchanges. */
#include "emu/vm/bytecode.h"

#include "emu/passes/rewrite.h"

typedef enum role {
    UNRELATED,
    SLOT,  /* what the slot holds, or is guessed to */
    UPDATE /* what it is to hold */
} role;

typedef struct finder {
    twin_ir_func *func;
    twin_access_site *sites;
    const uint32_t *site_of;
    uint8_t *roles;  /* by id */
    bool *slot_vars; /* by variable */
    bool changed, escapes;
    const twin_ir_inst *swap;
    twin_swap_kind kind;
    uint32_t swap_spaces; /* with labels: a bit for each address space that has a swap */
} finder;

static bool reads_shared(const twin_ir_inst *value)
{
    return (value->op == TWIN_IR_LOAD || value->op == TWIN_IR_ATOMIC_LOAD) &&
           value->space != TWIN_SPACE_PRIVATE;
}

static void mark(finder *f, const twin_ir_inst *value, role r)
{
    if (value->op != TWIN_IR_CONST && value->op != TWIN_IR_UNSET && !f->roles[value->id]) {
        f->roles[value->id] = (uint8_t)r;
        f->changed = true;
    }
}

/* Spreads roles backwards to where the values come from, and forwards through casts. */
static void spread(twin_ir_inst *inst, void *context)
{
    finder *f = context;
    role own = f->roles[inst->id];
    if (inst->op == TWIN_IR_BITCAST && own) {
        mark(f, inst->args[0], own);
    } else if (inst->op == TWIN_IR_BITCAST && f->roles[inst->args[0]->id]) {
        mark(f, inst, f->roles[inst->args[0]->id]);
    } else if (inst->op == TWIN_IR_SELECT && own == SLOT) {
        mark(f, inst->args[1], SLOT);
        mark(f, inst->args[2], SLOT);
    } else if (inst->op == TWIN_IR_GET && own == SLOT && !f->slot_vars[inst->var->id]) {
        f->slot_vars[inst->var->id] = f->changed = true;
    } else if (inst->op == TWIN_IR_SET && f->slot_vars[inst->var->id]) {
        mark(f, inst->args[0], SLOT);
    }
}

static void settle(finder *f)
{
    do {
        f->changed = false;
        twin_ir_walk(&f->func->body, spread, f);
    } while (f->changed);
}

/* The slot itself, perhaps read a second time. */
static bool is_slot(finder *f, const twin_ir_inst *value)
{
    value = twin_inst_uncast(value);
    if (reads_shared(value) && value->args[0] == f->swap->args[0]) {
        mark(f, value, SLOT);
    }
    return f->roles[value->id] == SLOT;
}

static twin_swap_kind kind_of(finder *f, const twin_ir_inst *update)
{
    uint32_t slots = 0;
    for (uint32_t i = 0; i < update->arg_count; i++) {
        slots |= (uint32_t)is_slot(f, update->args[i]) << i;
    }
    bool one_of_two = slots == 1 || slots == 2;
    switch (update->op) {
    case TWIN_IR_FADD:
        return one_of_two ? TWIN_SWAP_FLOAT_SUM : TWIN_SWAP_OTHER;
    case TWIN_IR_FSUB:
        return slots == 1 ? TWIN_SWAP_FLOAT_SUM : TWIN_SWAP_OTHER;
    case TWIN_IR_FMULADD:
    case TWIN_IR_FMA:
        return slots == 4 ? TWIN_SWAP_FLOAT_SUM : TWIN_SWAP_OTHER;
    case TWIN_IR_SUB:
        return slots == 1 ? TWIN_SWAP_EXACT : TWIN_SWAP_OTHER;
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
        return one_of_two ? TWIN_SWAP_EXACT : TWIN_SWAP_OTHER;
    default:
        return TWIN_SWAP_OTHER;
    }
}

static bool belongs_to_loop(const finder *f, const twin_ir_inst *user, uint32_t index)
{
    switch (user->op) {
    case TWIN_IR_SET:
        return f->slot_vars[user->var->id];
    case TWIN_IR_SELECT:
        return index > 0 && f->roles[user->id] == SLOT;
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
    case TWIN_IR_FEQ:
    case TWIN_IR_FNE:
        return f->roles[user->args[0]->id] == SLOT && f->roles[user->args[1]->id] == SLOT;
    default:
        return user == f->swap ? index > 0
                               : f->roles[user->id] == UPDATE || user->op == TWIN_IR_BITCAST;
    }
}

static void follow_uses(twin_ir_inst *inst, void *context)
{
    finder *f = context;
    if (f->roles[inst->id] == SLOT && reads_shared(inst)) {
        f->sites[f->site_of[inst->id]].feeds_swap = inst->op == TWIN_IR_LOAD;
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const twin_ir_inst *source = twin_inst_uncast(inst->args[i]);
        if (!f->roles[inst->args[i]->id] || belongs_to_loop(f, inst, i)) {
            continue;
        }
        f->escapes = true;
        /* Stored just as it was read, with no swap having confirmed it. */
        if (inst->op == TWIN_IR_STORE && inst->space != TWIN_SPACE_PRIVATE &&
            reads_shared(source) && inst->id < f->swap->id) {
            f->sites[f->site_of[source->id]].feeds_swap = false;
        }
    }
}

static void record_kind(twin_ir_inst *inst, void *context)
{
    finder *f = context;
    if (inst == f->swap || (f->roles[inst->id] == SLOT && reads_shared(inst))) {
        f->sites[f->site_of[inst->id]].swap = f->kind;
    }
    if (f->roles[inst->id] == SLOT && inst->op == TWIN_IR_GET) {
        f->slot_vars[inst->var->id] = false;
    }
}

static void forget(twin_ir_inst *inst, void *context)
{
    ((finder *)context)->roles[inst->id] = UNRELATED;
}

static bool is_zero(const twin_ir_inst *value)
{
    return twin_inst_uncast(value)->op == TWIN_IR_CONST && twin_inst_uncast(value)->bits == 0;
}

/* The parts of `while ((left = xchg(slot, xchg(slot, 0) + left)) != 0);`, in their order. */
typedef struct exchange_loop {
    const twin_ir_inst *take, *sum, *put, *carry, *exit;
} exchange_loop;

/* False if the instruction has no place in such a loop. */
static bool add_part(exchange_loop *loop, const twin_ir_inst *inst)
{
    const twin_ir_inst **part = inst->op == TWIN_IR_ATOMIC_XCHG
                                    ? (loop->take ? &loop->put : &loop->take)
                                : inst->op == TWIN_IR_FADD ? &loop->sum
                                : inst->op == TWIN_IR_SET  ? &loop->carry
                                : inst->op == TWIN_IR_IF   ? &loop->exit
                                                           : NULL;
    if (!part) {
        return inst->op == TWIN_IR_GET || twin_ir_op_is(inst->op, TWIN_OP_PURE);
    }
    bool is_first = !*part && (!loop->exit || part == &loop->carry);
    *part = inst;
    return is_first;
}

/* Which way round is not looked at: the other way, the loop would not end on the twin. */
static bool leaves_on_zero(const exchange_loop *loop)
{
    const twin_ir_inst *leave = loop->exit->body.first;
    const twin_ir_inst *test = loop->exit->args[0];
    test = test->op == TWIN_IR_NOT ? test->args[0] : test;
    return leave && leave->op == TWIN_IR_BREAK && !loop->exit->otherwise.first &&
           (test->op == TWIN_IR_FEQ || test->op == TWIN_IR_FNE) &&
           twin_inst_uncast(test->args[0]) == loop->put && is_zero(test->args[1]);
}

/* Nothing is lost or counted twice in such a loop, so the slot ends as the sum in some order. */
static void examine_exchanges(finder *f, const twin_ir_block *body)
{
    exchange_loop loop = {0};
    for (const twin_ir_inst *inst = body->first; inst; inst = inst->next) {
        if (!add_part(&loop, inst)) {
            return;
        }
    }
    if (!loop.put || !loop.sum || !loop.carry || !loop.exit || !leaves_on_zero(&loop)) {
        return;
    }
    bool takes_first = twin_inst_uncast(loop.sum->args[0]) == loop.take;
    const twin_ir_inst *left = twin_inst_uncast(loop.sum->args[takes_first]);
    if (twin_inst_uncast(loop.sum->args[!takes_first]) == loop.take &&
        is_zero(loop.take->args[1]) && loop.put->args[0] == loop.take->args[0] &&
        twin_inst_uncast(loop.put->args[1]) == loop.sum && left->op == TWIN_IR_GET &&
        left->var == loop.carry->var && twin_inst_uncast(loop.carry->args[0]) == loop.put) {
        f->sites[f->site_of[loop.take->id]].swap = TWIN_SWAP_TAKE;
        f->sites[f->site_of[loop.put->id]].swap = TWIN_SWAP_FLOAT_SUM;
    }
}

static void examine(twin_ir_inst *inst, void *context)
{
    finder *f = context;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (twin_ir_op_is(inst->args[i]->op, TWIN_OP_ATOMIC)) {
            f->sites[f->site_of[inst->args[i]->id]].result_used = true;
        }
    }
    if (inst->op == TWIN_IR_LOOP) {
        examine_exchanges(f, &inst->body);
    }
    if (inst->op != TWIN_IR_ATOMIC_CMPXCHG) {
        return;
    }
    f->swap = inst;
    f->escapes = false;
    mark(f, inst, SLOT);
    if (inst->args[1]->op != TWIN_IR_PARAM) {
        mark(f, inst->args[1], SLOT);
    }
    settle(f);
    const twin_ir_inst *update = twin_inst_uncast(inst->args[2]);
    f->kind = kind_of(f, update);
    if (update->op != TWIN_IR_PARAM) {
        mark(f, update, UPDATE);
    }
    settle(f);
    twin_ir_walk(&f->func->body, follow_uses, f);
    f->kind = f->escapes ? TWIN_SWAP_OTHER : f->kind;
    twin_ir_walk(&f->func->body, record_kind, f);
    twin_ir_walk(&f->func->body, forget, f);
}

/* With labels nothing can be followed, so a plain read gets the benefit of the doubt. */
static void excuse(twin_ir_inst *inst, void *context)
{
    finder *f = context;
    if (inst->op == TWIN_IR_ATOMIC_CMPXCHG) {
        f->swap_spaces |= 1u << inst->space;
    }
    if (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        f->sites[f->site_of[inst->id]].result_used = true;
    } else if (reads_shared(inst) && (f->swap_spaces >> inst->space & 1)) {
        f->sites[f->site_of[inst->id]].feeds_swap = true;
    }
}

void twin_swaps_find(twin_arena *arena, twin_ir_func *copy, twin_access_site *sites,
                     const uint32_t *site_of)
{
    finder f = {.func = copy, .sites = sites, .site_of = site_of};
    if (copy->has_labels) {
        twin_ir_walk(&copy->body, excuse, &f);
        twin_ir_walk(&copy->body, excuse, &f);
        return;
    }
    twin_pass_strip_annotations(arena, copy, TWIN_STRIP_ALL);
    twin_passes_to_ssa(arena, copy);
    f.roles = TWIN_NEW_ARRAY(arena, uint8_t, copy->inst_count);
    f.slot_vars = TWIN_NEW_ARRAY(arena, bool, copy->var_count);
    twin_ir_walk(&copy->body, examine, &f);
}
