/* Records the ways that branches go, in a new global variable with two bytes for each.
 *   before:  if (c) { A; }
 *   after:   if (c) { mark(2 * n + 1); } else { mark(2 * n); }  if (c) { A; }
 * A mark is stored only if it is not there yet, so that threads do not fight over its cache line.
 */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

typedef struct pass {
    twin_ir_rewriter rewriter;
    const twin_branches *branches;
    twin_ir_object *marks;
} pass;

static void mark(const pass *self, twin_ir_block *block, size_t index)
{
    twin_ir_builder b = self->rewriter.b;
    b.block = block;
    twin_ir_inst *marks = twin_ir_build0(&b, TWIN_IR_ADDR, TWIN_IR_PTR);
    marks->object = self->marks;
    twin_ir_inst *address = twin_ir_build2(&b, TWIN_IR_PTRADD, TWIN_IR_PTR, marks,
                                           twin_ir_const(&b, TWIN_IR_I32, index));
    twin_ir_inst *old = twin_ir_build1(&b, TWIN_IR_LOAD, TWIN_IR_I8, address);
    twin_ir_inst *is_new =
        twin_ir_build2(&b, TWIN_IR_EQ, TWIN_IR_BOOL, old, twin_ir_const(&b, TWIN_IR_I8, 0));
    b.block = &twin_ir_build1(&b, TWIN_IR_IF, TWIN_IR_VOID, is_new)->body;
    twin_ir_inst *store =
        twin_ir_build2(&b, TWIN_IR_STORE, TWIN_IR_VOID, address, twin_ir_const(&b, TWIN_IR_I8, 1));
    marks->space = old->space = store->space = TWIN_SPACE_GLOBAL;
    old->bits = store->bits = 1;
}

static twin_ir_inst *mark_ways(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    const pass *self = (pass *)rewriter;
    bool branches = inst->op == TWIN_IR_IF || inst->op == TWIN_IR_SELECT;
    for (size_t i = 0; branches && i < self->branches->count && i < TWIN_MOST_BRANCHES; i++) {
        if (self->branches->insts[i] == inst) {
            twin_ir_inst *test =
                twin_ir_build1(&rewriter->b, TWIN_IR_IF, TWIN_IR_VOID, inst->args[0]);
            mark(self, &test->body, 2 * i + 1);
            mark(self, &test->otherwise, 2 * i);
        }
    }
    return twin_rewrite_keep(rewriter, inst);
}

const twin_ir_object *twin_pass_cover_branches(twin_arena *arena, twin_ir_module *module,
                                               const twin_reach *reach,
                                               const twin_branches *branches)
{
    pass self = {.branches = branches, .marks = TWIN_NEW(arena, twin_ir_object)};
    *self.marks = (twin_ir_object){.name = "marks",
                                   .space = TWIN_SPACE_GLOBAL,
                                   .size = sizeof(uint8_t[TWIN_MOST_BRANCHES][2]),
                                   .align = 1,
                                   .id = (uint32_t)module->object_count};
    twin_ir_object **objects = TWIN_NEW_ARRAY(arena, twin_ir_object *, module->object_count + 1);
    for (size_t i = 0; i < module->object_count; i++) {
        objects[i] = module->objects[i];
    }
    objects[module->object_count++] = self.marks;
    module->objects = objects;
    for (size_t i = 0; i < reach->func_count; i++) {
        if (!reach->funcs[i]->builtin) {
            twin_rewrite(&self.rewriter, arena, reach->funcs[i], mark_ways, __func__);
        }
    }
    return self.marks;
}
