/* Copy propagation: removes each variable whose every GET has one known SET, such as an inlined
 * parameter. Unlike promotion it makes no phis, and a read of an unset variable stays as it is.
 *   before:  x = a + 1; loop { use(x); }
 *   after:   loop { use(a + 1); } */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

/* The tables are by variable. */
typedef struct propagator {
    twin_ir_rewriter base;
    bool *known; /* its last SET in the text is the one that a GET here would read */
    bool *stays;
    twin_ir_inst **current;
} propagator;

static void forget(twin_ir_inst *inst, void *context)
{
    if (inst->op == TWIN_IR_SET) {
        ((propagator *)context)->known[inst->var->id] = false;
    }
}

static void survey(propagator *f, const twin_ir_block *block)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_SET) {
            f->known[inst->var->id] = inst->args[0]->op != TWIN_IR_UNSET;
        } else if (inst->op == TWIN_IR_GET) {
            f->stays[inst->var->id] |= !f->known[inst->var->id];
        } else if (inst->op == TWIN_IR_LOOP) {
            twin_ir_walk(&inst->body, forget, f);
        }
        survey(f, &inst->body);
        twin_ir_walk(&inst->body, forget, f);
        survey(f, &inst->otherwise);
        twin_ir_walk(&inst->otherwise, forget, f);
    }
}

static twin_ir_inst *propagate(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    propagator *f = (propagator *)rewriter;
    if (inst->op == TWIN_IR_GET && !f->stays[inst->var->id]) {
        return f->current[inst->var->id];
    }
    if (inst->op == TWIN_IR_SET) {
        f->current[inst->var->id] = inst->args[0];
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_pass_propagate_copies(twin_arena *arena, twin_ir_func *func)
{
    propagator f = {.known = TWIN_NEW_ARRAY(arena, bool, func->var_count),
                    .stays = TWIN_NEW_ARRAY(arena, bool, func->var_count),
                    .current = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->var_count)};
    survey(&f, &func->body);
    twin_rewrite(&f.base, arena, func, propagate, __func__);
}
