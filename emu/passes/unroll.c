/* Unrolls a loop whose count is a small constant, if it is short, so that its accesses can be
 * merged, or if its counter indexes a private object, so that the object can become variables.
 *   before:  loop { if (!(k < 2)) break; s[k] = x; k = k + 1; }
 *   after:   block { the body three times }
 * Assumes promoted variables. Promoting and simplifying again folds the copies. */
#include "emu/passes/passes.h"

#include "emu/ir/evaluate.h"
#include "emu/passes/rewrite.h"

enum {
    MOST_TURNS = 65,
    SHORT_LOOP = 200, /* instructions, unrolled */
    LARGEST_LOOP = 3000,
    LARGEST_FUNCTION = 10000
};

typedef struct fact {
    bool known;
    uint64_t bits;
} fact;

typedef struct unroller {
    twin_rewriter base;
    fact *values; /* by id */
    fact *vars;
    twin_copier copier;
    uint32_t size; /* of the function */
    uint32_t unrolled;
    bool indexes, waits;
} unroller;

static fact fact_of(const unroller *u, const twin_ir_inst *value)
{
    return value->op == TWIN_IR_CONST ? (fact){true, value->bits} : u->values[value->id];
}

static fact deduce(const unroller *u, const twin_ir_inst *inst, const twin_ir_inst *loop)
{
    if (inst->op == TWIN_IR_GET) {
        return inst->var->join == loop && inst->var->carried ? u->vars[inst->var->id] : (fact){0};
    }
    uint64_t args[3] = {0};
    fact result = {.known = twin_ir_op_is(inst->op, TWIN_OP_PURE)};
    for (uint32_t i = 0; result.known && i < inst->arg_count; i++) {
        result.known = fact_of(u, inst->args[i]).known;
        args[i] = fact_of(u, inst->args[i]).bits;
    }
    result.known = result.known && twin_ir_evaluate(inst, args, &result.bits);
    return result;
}

/* Follows one turn with what is known, and says whether it is sure to leave the loop. */
static bool follow(unroller *u, const twin_ir_block *block, const twin_ir_inst *loop)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        u->values[inst->id] = deduce(u, inst, loop);
        u->waits |= inst->op == TWIN_IR_BARRIER;
        u->indexes |= inst->op == TWIN_IR_PTRADD && twin_inst_private(inst->args[0]) &&
                      inst->args[1]->op != TWIN_IR_CONST && fact_of(u, inst->args[1]).known;
        if (inst->op == TWIN_IR_SET && inst->var->join == loop) {
            u->vars[inst->var->id] = fact_of(u, inst->args[0]);
        }
        if (inst->op == TWIN_IR_IF && block == &loop->body && fact_of(u, inst->args[0]).known &&
            twin_block_breaks(fact_of(u, inst->args[0]).bits ? &inst->body : &inst->otherwise)) {
            return true;
        }
        follow(u, &inst->body, loop);
        follow(u, &inst->otherwise, loop);
    }
    return false;
}

static void forget(twin_ir_inst *inst, void *context)
{
    ((unroller *)context)->values[inst->id].known = false;
}

/* How many copies of the body it takes, or 0 if the loop stays. */
static uint32_t count_turns(unroller *u, const twin_ir_inst *loop, uint32_t size)
{
    uint32_t turns = 1;
    bool ends = false;
    u->indexes = u->waits = false;
    for (; turns <= MOST_TURNS && (turns - 1) * size <= LARGEST_LOOP && !ends; turns += !ends) {
        ends = follow(u, &loop->body, loop);
    }
    twin_ir_walk(&loop->body, forget, u);
    bool fits = u->size + (turns - 1) * size <= LARGEST_FUNCTION;
    bool pays = u->indexes || turns <= 2 || (turns - 1) * size <= SHORT_LOOP;
    return ends && fits && pays && !u->waits ? turns : 0;
}

static twin_ir_inst *rule(twin_rewriter *rewriter, twin_ir_inst *inst)
{
    unroller *u = (unroller *)rewriter;
    uint32_t unrolled_before = u->unrolled;
    /* The end of a loop's body sets its variables too, but that is not how they start. */
    if (inst->op == TWIN_IR_SET && inst->var->carried &&
        rewriter->b.block != &inst->var->join->body) {
        u->vars[inst->var->id] = fact_of(u, inst->args[0]);
    }
    twin_rewrite_keep(rewriter, inst);
    if (inst->op != TWIN_IR_LOOP || u->unrolled != unrolled_before) {
        return NULL;
    }
    uint32_t size = twin_block_size(&inst->body);
    uint32_t turns = count_turns(u, inst, size);
    if (turns) {
        twin_ir_block body = inst->body;
        inst->op = TWIN_IR_BLOCK;
        inst->body = (twin_ir_block){0};
        u->size += (turns - 1) * size;
        u->unrolled++;
        twin_ir_builder b = rewriter->b;
        b.block = &inst->body;
        while (turns--) {
            twin_block_copy(&u->copier, b, &body, NULL);
        }
    }
    return NULL;
}

bool twin_pass_unroll(twin_arena *arena, twin_ir_func *func)
{
    unroller u = {.values = TWIN_NEW_ARRAY(arena, fact, func->inst_count),
                  .vars = TWIN_NEW_ARRAY(arena, fact, func->var_count),
                  .copier = twin_copier_make(arena, func),
                  .size = twin_block_size(&func->body)};
    twin_rewrite(&u.base, arena, func, rule, __func__);
    return u.unrolled > 0;
}
