/* Folds every pure instruction, and removes control flow that is decided or not worth having.
 *   before:  if (c) { j = a + 1; } else { j = b; }
 *   after:   j = select(c, a + 1, b); */
#include "emu/passes/passes.h"

#include "emu/passes/fold.h"
#include "emu/passes/rewrite.h"

#include <string.h>

enum {
    MOST_SPECULATED = 16
};

typedef struct simplifier {
    twin_ir_rewriter base;
    twin_folder folder;
    twin_ir_inst **if_true; /* by variable, while a branch becomes selects */
    bool folds, changed;
} simplifier;

static void simplify_block(simplifier *s, twin_ir_block *block)
{
    twin_fold_scope *outer = s->folder.scope;
    s->folder.scope = TWIN_NEW(s->base.b.arena, twin_fold_scope);
    twin_rewrite_block(&s->base, block);
    s->folder.scope->closed = true;
    s->folder.scope = outer;
}

static bool can_speculate(const twin_ir_inst *branch, const twin_ir_block *arm)
{
    int count = 0;
    for (const twin_ir_inst *inst = arm->first; inst; inst = inst->next) {
        bool joins = inst->op == TWIN_IR_SET && inst->var->join == branch;
        bool is_cheap = twin_inst_is_cheap(inst) || inst->op == TWIN_IR_ASSERT;
        if (!joins && (!is_cheap || ++count > MOST_SPECULATED)) {
            return false;
        }
    }
    return true;
}

/* Each of the branch's variables is set once in each arm. */
static void speculate(simplifier *s, twin_ir_inst *branch, const twin_ir_block *arm)
{
    twin_ir_builder *b = &s->base.b;
    twin_ir_inst *next;
    for (twin_ir_inst *inst = arm->first; inst; inst = next) {
        next = inst->next;
        if (inst->op == TWIN_IR_ASSERT) {
            twin_ir_inst *yes = twin_fold_const(&s->folder, TWIN_IR_BOOL, 1);
            bool is_body = arm == &branch->body;
            inst->args[0] =
                twin_fold_make(&s->folder, TWIN_IR_SELECT, TWIN_IR_BOOL, branch->args[0],
                               is_body ? inst->args[0] : yes, is_body ? yes : inst->args[0]);
        }
        if (inst->op != TWIN_IR_SET) {
            twin_ir_append(b->block, inst);
        } else if (arm == &branch->body) {
            s->if_true[inst->var->id] = inst->args[0];
        } else {
            twin_ir_set(b, inst->var,
                        twin_fold_make(&s->folder, TWIN_IR_SELECT, inst->var->type, branch->args[0],
                                       s->if_true[inst->var->id], inst->args[0]));
        }
    }
}

static void simplify_if(simplifier *s, twin_ir_inst *inst)
{
    if (inst->args[0]->op == TWIN_IR_CONST) {
        twin_rewrite_splice(&s->base, inst->args[0]->bits ? inst->body : inst->otherwise);
        s->changed = true;
        return;
    }
    simplify_block(s, &inst->body);
    simplify_block(s, &inst->otherwise);
    s->base.b.site = inst->site;
    if (can_speculate(inst, &inst->body) && can_speculate(inst, &inst->otherwise)) {
        speculate(s, inst, &inst->body);
        speculate(s, inst, &inst->otherwise);
        s->changed = true;
    } else {
        twin_ir_append(s->base.b.block, inst);
    }
}

static twin_ir_inst *constant_load(simplifier *s, const twin_ir_inst *load)
{
    uint64_t offset;
    const twin_ir_inst *address = twin_inst_fixed_address(load->args[0], &offset);
    const twin_ir_object *object = address ? address->object : NULL;
    unsigned size = twin_ir_type_size(load->type);
    if (!object || object->space != TWIN_SPACE_CONSTANT || !object->bytes || object->reloc_count ||
        offset + size > object->size) {
        return NULL;
    }
    uint64_t bits = 0;
    memcpy(&bits, object->bytes + offset, size);
    return twin_fold_const(&s->folder, load->type, bits);
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    simplifier *s = (simplifier *)rewriter;
    if (!s->folds && !inst->body.first && inst->op != TWIN_IR_IF) {
        return twin_rewrite_keep(rewriter, inst);
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (inst->args[i]->op == TWIN_IR_CONST) {
            inst->args[i] = twin_fold_const(&s->folder, inst->args[i]->type, inst->args[i]->bits);
        }
    }
    if (twin_ir_op_is(inst->op, TWIN_OP_PURE)) {
        return twin_fold(&s->folder, inst);
    }
    if (inst->op == TWIN_IR_ASSERT) {
        /* As with a value, one that has been made before need not be made again. */
        bool holds = inst->args[0]->op == TWIN_IR_CONST && inst->args[0]->bits;
        return holds ? NULL : twin_fold(&s->folder, inst);
    }
    if (inst->op == TWIN_IR_IF) {
        simplify_if(s, inst);
        return NULL;
    }
    twin_ir_inst *loaded = inst->op == TWIN_IR_LOAD ? constant_load(s, inst) : NULL;
    if (loaded) {
        return loaded;
    }
    twin_ir_append(rewriter->b.block, inst);
    if (inst->body.first) {
        simplify_block(s, &inst->body);
    }
    if (inst->op == TWIN_IR_LOOP && twin_block_breaks(&inst->body)) {
        inst->op = TWIN_IR_BLOCK;
        s->changed = true;
    }
    return NULL;
}

static bool simplify(twin_arena *arena, twin_ir_func *func, bool folds)
{
    simplifier s = {.folds = folds,
                    .if_true = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->var_count)};
    s.folder = (twin_folder){.b = &s.base.b, .scope = TWIN_NEW(arena, twin_fold_scope)};
    twin_rewrite(&s.base, arena, func, rule, __func__);
    return s.changed;
}

bool twin_pass_simplify(twin_arena *arena, twin_ir_func *func)
{
    return simplify(arena, func, true);
}

bool twin_pass_flatten(twin_arena *arena, twin_ir_func *func)
{
    return simplify(arena, func, false);
}
