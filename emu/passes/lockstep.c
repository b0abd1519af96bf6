/* Makes a sub-group run in lock-step wherever that can show, as the virtual machine does.
 *   before:  x = *volatile_pointer;
 *   after:   sub_group_barrier; x = *volatile_pointer;
 * In a program with fences, every access to shared memory waits. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct pass {
    twin_ir_rewriter rewriter;
    bool has_fences;
} pass;

static twin_ir_inst *wait_before_access(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    bool is_shared = inst->space != TWIN_SPACE_PRIVATE && inst->space != TWIN_SPACE_CONSTANT;
    if (twin_inst_is_access(inst) && is_shared &&
        (((pass *)rewriter)->has_fences || twin_inst_is_shared_volatile(inst))) {
        twin_ir_build1(&rewriter->b, TWIN_IR_SUB_GROUP_BARRIER, TWIN_IR_VOID,
                       twin_ir_const(&rewriter->b, TWIN_IR_I32, 0));
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_pass_lockstep(twin_arena *arena, twin_ir_module *module)
{
    pass self = {0};
    for (size_t i = 0; i < module->func_count; i++) {
        self.has_fences |= twin_block_has(&module->funcs[i]->body, TWIN_IR_FENCE);
    }
    for (size_t i = 0; i < module->func_count; i++) {
        twin_rewrite(&self.rewriter, arena, module->funcs[i], wait_before_access, __func__);
    }
}
