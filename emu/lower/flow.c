/* Building nested blocks and jumps, and tidying them once a function is complete.
 *
 * The other files open a BLOCK or place a LABEL wherever something might jump. Until the tidying,
 * `bits` marks those to which something did. */
#include "emu/lower/state.h"

twin_ir_block *twin_lower_enter(twin_lowering *f, twin_ir_block *block)
{
    twin_ir_block *outer = f->b.block;
    if (++f->block_depth > TWIN_MAX_IR_DEPTH) {
        twin_diag_token_error(&f->unit->parsed->diag, f->statement->first,
                              "control flow is nested deeper than the limit of %d",
                              TWIN_MAX_IR_DEPTH);
    }
    f->b.block = block;
    return outer;
}

void twin_lower_leave(twin_lowering *f, twin_ir_block *outer)
{
    f->block_depth--;
    f->b.block = outer;
}

void twin_lower_jump(twin_lowering *f, twin_ir_op op, twin_ir_inst *target)
{
    twin_ir_build0(&f->b, op, TWIN_IR_VOID)->target = target;
    target->bits = 1;
    f->reachable = false;
}

void twin_lower_jump_if(twin_lowering *f, twin_ir_inst *condition, twin_ir_op op,
                        twin_ir_inst *target)
{
    bool reachable = f->reachable;
    twin_ir_inst *test = twin_ir_build1(&f->b, TWIN_IR_IF, TWIN_IR_VOID, condition);
    twin_ir_block *outer = twin_lower_enter(f, &test->body);
    twin_lower_jump(f, op, target);
    twin_lower_leave(f, outer);
    f->reachable = reachable;
}

bool twin_lower_is_target(const twin_ir_inst *inst)
{
    return inst->bits != 0;
}

/* Appends a list to `out`, without the BLOCKs and LABELs that nothing jumps to. */
static void prune_into(twin_ir_block *out, twin_ir_inst *inst)
{
    for (twin_ir_inst *next; inst; inst = next) {
        next = inst->next;
        bool only_marks = inst->op == TWIN_IR_BLOCK || inst->op == TWIN_IR_LABEL;
        if (only_marks && !twin_lower_is_target(inst)) {
            prune_into(out, inst->body.first);
            continue;
        }
        if (only_marks || inst->op == TWIN_IR_LOOP) {
            inst->bits = 0;
        }
        twin_lower_tidy(&inst->body);
        twin_lower_tidy(&inst->otherwise);
        twin_ir_append(out, inst);
    }
}

void twin_lower_tidy(twin_ir_block *block)
{
    twin_ir_inst *first = block->first;
    *block = (twin_ir_block){0};
    prune_into(block, first);
}
