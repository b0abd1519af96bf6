/* Follows the results of atomics through values, variables, local and private memory, and branches.
 * Each of those memories counts as one variable. */
#include "emu/analysis/guards.h"

typedef struct tracer {
    bool *derived, *guarded; /* by id */
    bool *vars;
    bool memory[2];
    bool has_left; /* a guarded jump stands earlier in the text */
    bool grew;
} tracer;

static void mark(tracer *t, bool *flag, bool value)
{
    t->grew |= value && !*flag;
    *flag |= value;
}

/* What an instruction reads or writes, or NULL if that is not followed. */
static bool *place_of(tracer *t, const twin_ir_inst *inst)
{
    if (inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET) {
        return &t->vars[inst->var->id];
    }
    bool is_access = inst->op == TWIN_IR_LOAD || inst->op == TWIN_IR_STORE;
    return is_access && inst->space != TWIN_SPACE_GLOBAL && inst->space != TWIN_SPACE_CONSTANT
               ? &t->memory[inst->space == TWIN_SPACE_PRIVATE]
               : NULL;
}

static void trace(tracer *t, const twin_ir_block *block, bool is_guarded)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        bool *place = place_of(t, inst);
        bool derived = twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) || (place && inst->type && *place);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            derived |= inst->args[i]->op != TWIN_IR_CONST && t->derived[inst->args[i]->id];
        }
        mark(t, &t->derived[inst->id], derived);
        mark(t, &t->guarded[inst->id], is_guarded || t->has_left);
        if (place && !inst->type) {
            mark(t, place, derived || is_guarded);
        }
        t->has_left |= is_guarded && (inst->op == TWIN_IR_BREAK || inst->op == TWIN_IR_GOTO);
        trace(t, &inst->body, is_guarded || derived);
        trace(t, &inst->otherwise, is_guarded || derived);
    }
}

const bool *twin_guards_find(twin_arena *arena, const twin_ir_func *func)
{
    tracer t = {TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                .vars = TWIN_NEW_ARRAY(arena, bool, func->var_count)};
    do {
        t.grew = t.has_left = false;
        trace(&t, &func->body, false);
    } while (t.grew);
    return t.guarded;
}
