/* Gives every access a PTRADD of its own, directly before it, with any small constant apart.
 *   before:  p = a + (i + 8); barrier(); load(p);
 *   after:   barrier(); load(a + i, with `bits` 8);
 * So the emitter sees each address whole, and no pointer is kept across a barrier. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

/* Within the room that TWIN_LANES_LIMIT leaves, so that the rest of the offset does not wrap. */
enum {
    LARGEST_DISPLACEMENT = 16384
};

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    twin_ir_builder *b = &rewriter->b;
    if (!twin_inst_is_access(inst) && !twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        return twin_rewrite_keep(rewriter, inst);
    }
    twin_ir_inst *root = inst->args[0];
    twin_ir_inst *offset = twin_ir_const(b, TWIN_IR_I32, 0);
    int64_t displacement = 0;
    if (root->op == TWIN_IR_PTRADD && root->args[1]->type == TWIN_IR_I32) {
        offset = root->args[1];
        root = root->args[0];
    }
    if (offset->op == TWIN_IR_ADD && offset->args[1]->op == TWIN_IR_CONST) {
        int64_t term = twin_ir_const_signed(offset->args[1]);
        if (term >= -LARGEST_DISPLACEMENT && term <= LARGEST_DISPLACEMENT) {
            displacement = term;
            offset = offset->args[0];
        }
    }
    inst->args[0] = twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, root, offset);
    inst->args[0]->flags = TWIN_IR_ADDRESSES;
    inst->args[0]->bits = (uint64_t)displacement;
    return twin_rewrite_keep(rewriter, inst);
}

void twin_pass_split_addresses(twin_arena *arena, twin_ir_func *func)
{
    twin_ir_rewriter rewriter;
    twin_rewrite(&rewriter, arena, func, rule, __func__);
}
