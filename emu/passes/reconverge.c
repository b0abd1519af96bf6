/* Lets a sub-group whose work-items took different paths meet again, as it does in lock-step.
 *   before:  loop { if (c) { sub_group_barrier; } }
 *   after:   loop { if (c) { sub_group_barrier; } sub_group_barrier; }
 * Shuffles wait at such barriers, and only some work-items need reach one. The scheduler resumes
 * those at the earliest barrier in the text first. That is right once nobody can start a loop's
 * next round unseen. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

/* Returns whether the block has a sub-group barrier, at any depth. */
static bool visit(twin_ir_builder *b, const twin_ir_block *block)
{
    bool waits = false;
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        bool body_waits = visit(b, &inst->body), otherwise_waits = visit(b, &inst->otherwise);
        if (inst->op == TWIN_IR_LOOP && body_waits) {
            b->block = &inst->body;
            b->site = inst->site;
            twin_ir_build1(b, TWIN_IR_SUB_GROUP_BARRIER, TWIN_IR_VOID,
                           twin_ir_const(b, TWIN_IR_I32, 0));
        }
        waits |= body_waits || otherwise_waits || inst->op == TWIN_IR_SUB_GROUP_BARRIER;
    }
    return waits;
}

void twin_pass_reconverge(twin_arena *arena, twin_ir_func *func)
{
    twin_ir_builder b = {.arena = arena, .func = func};
    visit(&b, &func->body);
    twin_pass_verify(arena, func, __func__);
}
