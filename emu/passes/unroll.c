/* Fully unrolls a loop with a small constant trip count, if its counter indexes a private object,
 * which can then become variables, or if it is short, so that its accesses can be merged. before:
 * loop { if (!(k < 2)) break; s[k] = x; k = k + 1; } after:   block { the body three times }
 * Assumes SSA form. Promoting and simplifying again folds the copies. */
#include "emu/passes/passes.h"

#include "emu/ir/evaluate.h"
#include "emu/passes/rewrite.h"

enum {
    MOST_TRIPS = 65,
    SHORT_LOOP = 200, /* instructions, unrolled */
    LARGEST_LOOP = 3000,
    LARGEST_FUNCTION = 10000
};

typedef struct constant {
    bool known;
    uint64_t bits;
} constant;

typedef struct unroller {
    twin_ir_rewriter base;
    constant *values; /* by id */
    constant *vars;
    twin_copier copier;
    uint32_t size; /* of the function */
    uint32_t unrolled;
    bool indexes, has_barrier;
} unroller;

static constant constant_of(const unroller *u, const twin_ir_inst *value)
{
    return value->op == TWIN_IR_CONST ? (constant){true, value->bits} : u->values[value->id];
}

static constant evaluate(const unroller *u, const twin_ir_inst *inst, const twin_ir_inst *loop)
{
    if (inst->op == TWIN_IR_GET) {
        return inst->var->join == loop && inst->var->carried ? u->vars[inst->var->id]
                                                             : (constant){0};
    }
    uint64_t args[3] = {0};
    constant result = {.known = twin_ir_op_is(inst->op, TWIN_OP_PURE)};
    for (uint32_t i = 0; result.known && i < inst->arg_count; i++) {
        result.known = constant_of(u, inst->args[i]).known;
        args[i] = constant_of(u, inst->args[i]).bits;
    }
    result.known = result.known && twin_ir_evaluate(inst, args, &result.bits);
    return result;
}

/* Propagates constants through one iteration, and says whether it is sure to leave the loop. */
static bool follow(unroller *u, const twin_ir_block *block, const twin_ir_inst *loop)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        u->values[inst->id] = evaluate(u, inst, loop);
        u->has_barrier |= inst->op == TWIN_IR_BARRIER;
        u->indexes |= inst->op == TWIN_IR_PTRADD && twin_inst_private(inst->args[0]) &&
                      inst->args[1]->op != TWIN_IR_CONST && constant_of(u, inst->args[1]).known;
        if (inst->op == TWIN_IR_SET && inst->var->join == loop) {
            u->vars[inst->var->id] = constant_of(u, inst->args[0]);
        }
        if (inst->op == TWIN_IR_IF && block == &loop->body && constant_of(u, inst->args[0]).known &&
            twin_block_breaks(constant_of(u, inst->args[0]).bits ? &inst->body
                                                                 : &inst->otherwise)) {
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

/* How many copies of the body unrolling takes, or 0 if the loop is not to be unrolled. */
static uint32_t count_trips(unroller *u, const twin_ir_inst *loop, uint32_t size)
{
    uint32_t trips = 1;
    bool ends = false;
    u->indexes = u->has_barrier = false;
    for (; trips <= MOST_TRIPS && (trips - 1) * size <= LARGEST_LOOP && !ends; trips += !ends) {
        ends = follow(u, &loop->body, loop);
    }
    twin_ir_walk(&loop->body, forget, u);
    bool fits = u->size + (trips - 1) * size <= LARGEST_FUNCTION;
    bool pays = u->indexes || trips <= 2 || (trips - 1) * size <= SHORT_LOOP;
    return ends && fits && pays && !u->has_barrier ? trips : 0;
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    unroller *u = (unroller *)rewriter;
    uint32_t unrolled_before = u->unrolled;
    /* Records each phi's value on entry to its loop, and not the one on the back edge. */
    if (inst->op == TWIN_IR_SET && inst->var->carried &&
        rewriter->b.block != &inst->var->join->body) {
        u->vars[inst->var->id] = constant_of(u, inst->args[0]);
    }
    twin_rewrite_keep(rewriter, inst);
    if (inst->op != TWIN_IR_LOOP || u->unrolled != unrolled_before) {
        return NULL;
    }
    uint32_t size = twin_block_size(&inst->body);
    uint32_t trips = count_trips(u, inst, size);
    if (trips) {
        twin_ir_block body = inst->body;
        inst->op = TWIN_IR_BLOCK;
        inst->body = (twin_ir_block){0};
        u->size += (trips - 1) * size;
        u->unrolled++;
        twin_ir_builder b = rewriter->b;
        b.block = &inst->body;
        while (trips--) {
            twin_block_copy(&u->copier, b, &body, NULL);
        }
    }
    return NULL;
}

bool twin_pass_unroll(twin_arena *arena, twin_ir_func *func)
{
    unroller u = {.values = TWIN_NEW_ARRAY(arena, constant, func->inst_count),
                  .vars = TWIN_NEW_ARRAY(arena, constant, func->var_count),
                  .copier = twin_copier_make(arena, func),
                  .size = twin_block_size(&func->body)};
    twin_rewrite(&u.base, arena, func, rule, __func__);
    return u.unrolled > 0;
}
