/* Miscompiles a program on purpose. Each fault is a rule over instructions, so it strikes whatever
 * kernel has the idiom. */
#include "emu/passes/simulated_faults.h"

#include "emu/passes/passes.h"
#include "emu/passes/rewrite.h"

#include <string.h>

/*   before:  A; barrier(); B;
 *   after:   A; B; */
static twin_ir_inst *drop_barrier(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_BARRIER ? NULL : twin_rewrite_keep(rewriter, inst);
}

/*   before:  a * b
 *   after:   (long)(int)(a * b), or (ulong)(uint)(a * b)
 * Negative results that fit an int are kept, since offsets into memory are computed unsigned. */
static twin_ir_inst *narrow_long(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    twin_ir_builder *b = &rewriter->b;
    twin_rewrite_keep(rewriter, inst);
    bool is_arithmetic = inst->op == TWIN_IR_ADD || inst->op == TWIN_IR_SUB ||
                         inst->op == TWIN_IR_MUL || inst->op == TWIN_IR_SHL;
    if (!is_arithmetic || inst->type != TWIN_IR_I64 || b->func->builtin) {
        return NULL;
    }
    twin_ir_inst *low = twin_ir_build1(b, TWIN_IR_TRUNC, TWIN_IR_I32, inst);
    twin_ir_inst *as_int = twin_ir_build1(b, TWIN_IR_SEXT, TWIN_IR_I64, low);
    if (inst->flags & TWIN_IR_SIGNED) {
        return as_int;
    }
    twin_ir_inst *as_uint = twin_ir_build1(b, TWIN_IR_ZEXT, TWIN_IR_I64, low);
    twin_ir_inst *fits = twin_ir_build2(b, TWIN_IR_EQ, TWIN_IR_BOOL, as_int, inst);
    return twin_ir_build3(b, TWIN_IR_SELECT, TWIN_IR_I64, fits, inst, as_uint);
}

static bool is_inaccurate(const twin_ir_func *callee)
{
    static const char *const names[] = {"sin", "cos", "exp", "log", "pow"};
    for (size_t i = 0; callee->builtin && i < TWIN_COUNT(names); i++) {
        if (strcmp(callee->name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

/*   before:  return y;               in exp()
 *   after:   return y * (1 + 0x1p-12);
 * A RESULT must follow its call directly, so the user's calls go to a copy that errs. */
static twin_ir_func *make_inaccurate(twin_arena *arena, twin_ir_func *func)
{
    twin_ir_builder b = {.arena = arena, .func = func, .block = &func->body};
    for (size_t i = 0; i < func->result_count; i++) {
        twin_ir_var *result = func->results[i];
        if (result->type != TWIN_IR_F32 && result->type != TWIN_IR_F64) {
            continue;
        }
        uint64_t factor = result->type == TWIN_IR_F32 ? 0x3F800800 : 0x3FF0010000000000;
        twin_ir_set(&b, result,
                    twin_ir_with_const(&b, TWIN_IR_FMUL, twin_ir_get(&b, result), factor));
    }
    return func;
}

static const twin_ir_module *apply_rule(twin_arena *arena, const twin_ir_module *module,
                                        twin_rewrite_rule *rule)
{
    twin_ir_module *copy =
        twin_ir_module_copy(arena, module, TWIN_NEW_ARRAY(arena, twin_traits, module->func_count));
    for (size_t i = 0; i < copy->func_count; i++) {
        twin_ir_rewriter rewriter;
        twin_rewrite(&rewriter, arena, copy->funcs[i], rule, __func__);
    }
    return copy;
}

static const twin_ir_module *plant_inaccuracy(twin_arena *arena, const twin_ir_module *module)
{
    const twin_traits *none = TWIN_NEW_ARRAY(arena, twin_traits, module->func_count);
    twin_ir_module *copy = twin_ir_module_copy(arena, module, none);
    twin_ir_func **for_users = TWIN_NEW_ARRAY(arena, twin_ir_func *, module->func_count);
    for (size_t i = 0; i < module->func_count; i++) {
        for_users[i] = copy->funcs[i];
        if (is_inaccurate(for_users[i])) {
            for_users[i] = make_inaccurate(arena, twin_ir_func_copy(arena, for_users[i], none));
            for_users[i]->id = (uint32_t)copy->func_count;
            TWIN_PUSH(arena, copy->funcs, copy->func_count, for_users[i]);
        }
    }
    for (size_t i = 0; i < module->func_count; i++) {
        if (!copy->funcs[i]->builtin) {
            twin_ir_redirect_calls(copy->funcs[i], for_users);
        }
    }
    return copy;
}

/* Where a local array starts is known only in the kernel, so whatever may swap is inlined there. */
static const twin_ir_module *plant_local_cas(twin_arena *arena, const twin_ir_module *module)
{
    const twin_traits *traits = twin_traits_find(arena, module);
    twin_traits *inlined = TWIN_NEW_ARRAY(arena, twin_traits, module->func_count);
    for (size_t i = 0; i < module->func_count; i++) {
        inlined[i].grouped = traits[i].polls || traits[i].grouped;
    }
    twin_ir_module *copy = twin_ir_module_copy(arena, module, inlined);
    for (size_t i = 0; i < copy->kernel_count; i++) {
        twin_ir_func *analysed = twin_ir_func_copy(arena, module->kernels[i].entry, inlined);
        twin_defect_plant_local_cas(arena, copy->kernels[i].entry, copy->kernels[i].signature,
                                    twin_passes_find_cas(arena, analysed, traits));
    }
    return copy;
}

const twin_ir_module *twin_defect_plant(twin_arena *arena, const twin_ir_module *module,
                                        twin_defect fault)
{
    switch (fault) {
    case TWIN_DEFECT_LOCAL_CAS:
        return plant_local_cas(arena, module);
    case TWIN_DEFECT_DROPPED_BARRIER:
        return apply_rule(arena, module, drop_barrier);
    case TWIN_DEFECT_NARROW_LONG:
        return apply_rule(arena, module, narrow_long);
    case TWIN_DEFECT_INACCURATE_BUILTIN:
        return plant_inaccuracy(arena, module);
    default:
        return module;
    }
}
