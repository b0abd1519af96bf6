/* Turns a loop that retries a compare-and-swap into the one atomic update that it amounts to.
 *   before:  do { seen = *p; } while (cmpxchg(p, seen, seen + x) != seen); use(seen);
 *   after:   seen = atomic_add(p, x); use(seen);
 * Such a loop waits for nobody, so a kernel that polls in no other way can run in lock-step. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct retry {
    twin_ir_inst *swap;
    twin_ir_inst *seen; /* a read of the slot, or the GET of what the last swap found there */
    twin_ir_inst *update, *operand;
    twin_ir_inst *exit; /* the IF that leaves the loop */
} retry;

typedef struct replacer {
    twin_rewriter base;
    retry found;
    twin_ir_inst *old; /* what the new atomic gives */
} replacer;

static const twin_ir_op atomic_forms[TWIN_IR_OP_COUNT] = {
    [TWIN_IR_ADD] = TWIN_IR_ATOMIC_ADD,   [TWIN_IR_SUB] = TWIN_IR_ATOMIC_ADD,
    [TWIN_IR_AND] = TWIN_IR_ATOMIC_AND,   [TWIN_IR_OR] = TWIN_IR_ATOMIC_OR,
    [TWIN_IR_XOR] = TWIN_IR_ATOMIC_XOR,   [TWIN_IR_SMIN] = TWIN_IR_ATOMIC_SMIN,
    [TWIN_IR_UMIN] = TWIN_IR_ATOMIC_UMIN, [TWIN_IR_SMAX] = TWIN_IR_ATOMIC_SMAX,
    [TWIN_IR_UMAX] = TWIN_IR_ATOMIC_UMAX, [TWIN_IR_FADD] = TWIN_IR_ATOMIC_FADD,
    [TWIN_IR_FSUB] = TWIN_IR_ATOMIC_FADD, [TWIN_IR_FMIN] = TWIN_IR_ATOMIC_FMIN,
    [TWIN_IR_FMAX] = TWIN_IR_ATOMIC_FMAX,
};

static bool stands_in(const twin_ir_block *block, const twin_ir_inst *value)
{
    const twin_ir_inst *inst = block->first;
    while (inst && inst != value) {
        inst = inst->next;
    }
    return inst != NULL;
}

static bool find_update(retry *r, const twin_ir_inst *loop)
{
    r->seen = twin_inst_uncast(r->swap->args[1]);
    r->update = twin_inst_uncast(r->swap->args[2]);
    if (!atomic_forms[r->update->op]) {
        return false;
    }
    bool commutes = twin_ir_op_is(r->update->op, TWIN_OP_COMMUTES) || r->update->op == TWIN_IR_FADD;
    bool second = commutes && twin_inst_uncast(r->update->args[1]) == r->seen;
    r->operand = r->update->args[!second];
    return twin_inst_uncast(r->update->args[second]) == r->seen &&
           stands_in(&loop->body, r->seen) && !stands_in(&loop->body, r->operand) &&
           !stands_in(&loop->body, r->swap->args[0]);
}

/* Whether the IF leaves the loop if the swap succeeds, and otherwise does nothing. */
static bool leaves_on_success(const retry *r, const twin_ir_inst *branch)
{
    const twin_ir_inst *test = branch->args[0];
    bool on_true = twin_block_breaks(&branch->body);
    if (on_true ? branch->otherwise.first != NULL
                : branch->body.first || !twin_block_breaks(&branch->otherwise)) {
        return false;
    }
    for (; test->op == TWIN_IR_NOT; test = test->args[0]) {
        on_true = !on_true;
    }
    if (test->op != (on_true ? TWIN_IR_EQ : TWIN_IR_NE)) {
        return false;
    }
    const twin_ir_inst *a = twin_inst_uncast(test->args[0]);
    const twin_ir_inst *b = twin_inst_uncast(test->args[1]);
    return (a == r->swap && b == r->seen) || (a == r->seen && b == r->swap);
}

/* Whether the next attempt expects what this one found. C11's swap chooses that by a SELECT. */
static bool is_found(const retry *r, twin_ir_inst *value)
{
    value = twin_inst_uncast(value);
    if (value->op != TWIN_IR_SELECT) {
        return value == r->swap;
    }
    const twin_ir_inst *test = value->args[0];
    bool compares = test->op == TWIN_IR_EQ || test->op == TWIN_IR_NE;
    return compares &&
           ((test->args[0] == r->swap && test->args[1] == r->swap->args[1]) ||
            (test->args[1] == r->swap && test->args[0] == r->swap->args[1])) &&
           twin_inst_uncast(value->args[test->op == TWIN_IR_EQ ? 2 : 1]) == r->swap;
}

static bool belongs(retry *r, twin_ir_inst *inst)
{
    switch (inst->op) {
    case TWIN_IR_LOAD:
    case TWIN_IR_ATOMIC_LOAD:
        return inst == r->seen && inst->args[0] == r->swap->args[0];
    case TWIN_IR_GET:
        return inst == r->seen && inst->var->carried;
    case TWIN_IR_SET:
        return !inst->var->carried || is_found(r, inst->args[0]);
    case TWIN_IR_IF:
        if (r->exit) {
            return false;
        }
        r->exit = inst;
        return leaves_on_success(r, inst);
    default:
        return inst == r->swap || (inst != r->seen && twin_ir_op_is(inst->op, TWIN_OP_PURE));
    }
}

static bool recognise(retry *r, const twin_ir_inst *loop)
{
    *r = (retry){.swap = loop->body.first};
    while (r->swap && r->swap->op != TWIN_IR_ATOMIC_CMPXCHG) {
        r->swap = r->swap->next;
    }
    bool fits = r->swap && find_update(r, loop);
    for (twin_ir_inst *inst = loop->body.first; fits && inst; inst = inst->next) {
        fits = belongs(r, inst);
    }
    return fits && r->exit;
}

static twin_ir_inst *build_update(twin_rewriter *rewriter, const retry *r)
{
    twin_ir_builder *b = &rewriter->b;
    twin_ir_op op = r->update->op;
    twin_ir_type type = r->update->type;
    twin_ir_inst *args[] = {r->swap->args[0], r->operand, r->swap->args[3], r->swap->args[4]};
    for (size_t i = 0; i < TWIN_COUNT(args); i++) {
        args[i] = twin_rewrite_current(rewriter, args[i]);
    }
    if (op == TWIN_IR_SUB || op == TWIN_IR_FSUB) {
        args[1] = twin_ir_build1(b, op == TWIN_IR_SUB ? TWIN_IR_NEG : TWIN_IR_FNEG, type, args[1]);
    }
    b->site = r->swap->site;
    twin_ir_inst *atomic = twin_ir_build(b, atomic_forms[op], type, args, TWIN_COUNT(args));
    atomic->space = r->swap->space;
    return atomic;
}

/* The loop becomes a block, in which the first attempt succeeds. */
static twin_ir_inst *rule(twin_rewriter *rewriter, twin_ir_inst *inst)
{
    replacer *r = (replacer *)rewriter;
    twin_ir_builder *b = &rewriter->b;
    retry found;
    if (inst->op == TWIN_IR_LOOP && recognise(&found, inst)) {
        r->found = found;
        inst->op = TWIN_IR_BLOCK;
    } else if (inst == r->found.seen) {
        r->old = build_update(rewriter, &r->found);
        return twin_inst_convert(b, TWIN_IR_BITCAST, inst->type, r->old);
    } else if (inst == r->found.swap) {
        return twin_inst_convert(b, TWIN_IR_BITCAST, inst->type, r->old);
    } else if (inst == r->found.exit) {
        inst->args[0] = twin_ir_const(b, TWIN_IR_BOOL, twin_block_breaks(&inst->body));
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_pass_cas_to_atomic(twin_arena *arena, twin_ir_func *func)
{
    replacer r = {0};
    twin_rewrite(&r.base, arena, func, rule, __func__);
}
