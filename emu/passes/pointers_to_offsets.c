/* Turns a pointer variable that stays within one argument or object into an offset.
 *   before:  p = in; loop { use(p); p = p + 4; }
 *   after:   o = 0; loop { use(in + o); o = o + 4; }
 * Assumes promoted variables, and keeps them so. The differences that it makes are left to
 * twin_pass_simplify(). */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct converter {
    twin_ir_rewriter base;
    twin_ir_inst **roots; /* by variable; NULL while nothing is known */
    twin_ir_inst several; /* stands for more than one root, or one that is not always in scope */
    bool changed;
} converter;

static void follow_set(twin_ir_inst *inst, void *context)
{
    converter *r = context;
    if (inst->op != TWIN_IR_SET || inst->var->type != TWIN_IR_PTR) {
        return;
    }
    twin_ir_inst *root = twin_inst_root(inst->args[0]);
    if (root->op == TWIN_IR_GET) {
        root = r->roots[root->var->id];
    } else if (root->op == TWIN_IR_UNSET) {
        root = NULL;
    } else if (root->op != TWIN_IR_PARAM && root->op != TWIN_IR_ADDR) {
        root = &r->several;
    }
    twin_ir_inst **known = &r->roots[inst->var->id];
    if (root && *known != root && *known != &r->several) {
        *known = *known ? &r->several : root;
        r->changed = true;
    }
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    converter *r = (converter *)rewriter;
    twin_ir_builder *b = &rewriter->b;
    twin_ir_inst *root =
        inst->op == TWIN_IR_GET || inst->op == TWIN_IR_SET ? r->roots[inst->var->id] : NULL;
    if (!root || root == &r->several) {
        return twin_rewrite_keep(rewriter, inst);
    }
    r->changed = true;
    inst->var->type = TWIN_IR_I32;
    if (inst->op == TWIN_IR_GET) {
        return twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, root, twin_ir_get(b, inst->var));
    }
    if (inst->args[0]->op == TWIN_IR_UNSET) {
        twin_ir_set(b, inst->var, twin_ir_build0(b, TWIN_IR_UNSET, TWIN_IR_I32));
        return NULL;
    }
    twin_ir_inst *bytes = twin_ir_build2(b, TWIN_IR_PTRDIFF, TWIN_IR_I64, inst->args[0], root);
    twin_ir_set(b, inst->var, twin_ir_build1(b, TWIN_IR_TRUNC, TWIN_IR_I32, bytes));
    return NULL;
}

bool twin_pass_pointers_to_offsets(twin_arena *arena, twin_ir_func *func)
{
    converter r = {.roots = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->var_count)};
    do {
        r.changed = false;
        twin_ir_walk(&func->body, follow_set, &r);
    } while (r.changed);
    twin_rewrite(&r.base, arena, func, rule, __func__);
    return r.changed;
}
