/* Turns a loop that retries a compare-and-swap into the one atomic update that it amounts to.
 *   before:  do { seen = *p; } while (cmpxchg(p, seen, seen + x) != seen); use(seen);
 *   after:   seen = atomic_add(p, x); use(seen);
 * Such a loop waits for nobody, so a kernel that polls in no other way can run in lock-step. */
#include "emu/passes/passes.h"

#include "emu/analysis/cas.h"
#include "emu/passes/rewrite.h"

typedef struct replacer {
    twin_ir_rewriter base;
    const twin_cas_facts *facts;
    twin_ir_inst **old; /* by id, of a swap and of what it expects: the new atomic */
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

static twin_ir_inst *build_update(twin_ir_rewriter *rewriter, const twin_cas_facts *r)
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

/* The atomic goes before the loop, whose first attempt then succeeds. Simplifying removes it. */
static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    replacer *r = (replacer *)rewriter;
    const twin_cas_facts *loop = &r->facts[inst->id];
    if (loop->is_guess && inst->op == TWIN_IR_LOAD) {
        inst->flags |= TWIN_IR_GUESS;
    }
    if (r->old[inst->id]) {
        return twin_ir_convert(&rewriter->b, TWIN_IR_BITCAST, inst->type, r->old[inst->id]);
    }
    if (loop->swap) {
        r->old[loop->swap->id] = r->old[loop->expected->id] = build_update(rewriter, loop);
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_pass_cas_to_atomic(twin_arena *arena, twin_ir_func *func, const twin_traits *traits)
{
    replacer r = {.facts = twin_cas_find(arena, func, traits),
                  .old = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count)};
    twin_rewrite(&r.base, arena, func, rule, __func__);
}
