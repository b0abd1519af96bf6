/* Copies a whole module, for the passes that make a variant of a program. */
#include "emu/passes/passes.h"
#include "emu/passes/rewrite.h"

twin_ir_func *twin_ir_func_copy(twin_arena *arena, const twin_ir_func *func,
                                const twin_traits *inlined)
{
    twin_ir_func *copy = twin_pass_inline(arena, func, inlined, TWIN_INLINE_GROUPED);
    copy->outline = func->outline;
    return copy;
}

static void redirect_call(twin_ir_inst *inst, void *callees)
{
    if (inst->op == TWIN_IR_CALL) {
        inst->callee = ((twin_ir_func **)callees)[inst->callee->id];
    }
}

void twin_ir_redirect_calls(twin_ir_func *func, twin_ir_func **callees)
{
    twin_ir_walk(&func->body, redirect_call, (void *)callees);
}

twin_ir_module *twin_ir_module_copy(twin_arena *arena, const twin_ir_module *module,
                                    const twin_traits *inlined)
{
    twin_ir_module *copy = twin_arena_copy(arena, module, sizeof *module);
    copy->funcs = NULL;
    copy->func_count = 0;
    for (size_t i = 0; i < module->func_count; i++) {
        twin_ir_func *func = twin_ir_func_copy(arena, module->funcs[i], inlined);
        TWIN_PUSH(arena, copy->funcs, copy->func_count, func);
    }
    for (size_t i = 0; i < copy->func_count; i++) {
        twin_ir_redirect_calls(copy->funcs[i], copy->funcs);
    }
    copy->kernels = TWIN_NEW_ARRAY(arena, twin_ir_kernel, module->kernel_count);
    for (size_t i = 0; copy->funcs && i < module->kernel_count; i++) {
        copy->kernels[i] = module->kernels[i];
        copy->kernels[i].entry = copy->funcs[module->kernels[i].entry->id];
    }
    return copy;
}
