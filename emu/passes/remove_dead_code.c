/* Removes the values, variables and branches that no effect depends on.
 * Loops stay, since one may never end. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct sweeper {
    twin_ir_rewriter base;
    bool *needed;             /* by id */
    twin_ir_inst **parent;    /* by id: the IF, BLOCK or LOOP around it */
    twin_ir_inst **next_set;  /* by id: another SET of the same variable */
    twin_ir_inst **first_set; /* by variable; NULL once they are all needed */
    twin_ir_inst **pending;
    size_t pending_count;
    bool keeps_loads;
} sweeper;

static void need(sweeper *p, twin_ir_inst *inst)
{
    if (inst && !p->needed[inst->id]) {
        p->needed[inst->id] = true;
        p->pending[p->pending_count++] = inst;
    }
}

static void need_var(sweeper *p, const twin_ir_var *var)
{
    for (twin_ir_inst *set = p->first_set[var->id]; set; set = p->next_set[set->id]) {
        need(p, set);
    }
    p->first_set[var->id] = NULL;
}

static void survey(sweeper *p, const twin_ir_block *block, twin_ir_inst *parent)
{
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        p->parent[inst->id] = parent;
        if (inst->op == TWIN_IR_SET) {
            p->next_set[inst->id] = p->first_set[inst->var->id];
            p->first_set[inst->var->id] = inst;
        } else if (inst->op != TWIN_IR_IF && inst->op != TWIN_IR_BLOCK &&
                   (twin_ir_op_is(inst->op, TWIN_OP_EFFECT) || (inst->flags & TWIN_IR_VOLATILE) ||
                    (p->keeps_loads && inst->op == TWIN_IR_LOAD))) {
            need(p, inst);
        }
        survey(p, &inst->body, inst);
        survey(p, &inst->otherwise, inst);
    }
}

static twin_ir_inst *keep_needed(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    return ((sweeper *)rewriter)->needed[inst->id] ? twin_rewrite_keep(rewriter, inst) : NULL;
}

void twin_pass_remove_dead_code(twin_arena *arena, twin_ir_func *func, twin_dead_loads dead_loads)
{
    sweeper p = {.keeps_loads = dead_loads == TWIN_KEEP_LOADS,
                 .needed = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                 .parent = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count),
                 .next_set = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count),
                 .first_set = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->var_count),
                 .pending = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count)};
    survey(&p, &func->body, NULL);
    for (size_t i = 0; i < func->result_count; i++) {
        need_var(&p, func->results[i]);
    }
    while (p.pending_count) {
        twin_ir_inst *inst = p.pending[--p.pending_count];
        need(&p, p.parent[inst->id]);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            need(&p, inst->args[i]);
        }
        if (inst->op == TWIN_IR_GET) {
            need_var(&p, inst->var);
        }
    }
    twin_rewrite(&p.base, arena, func, keep_needed, __func__);
}
