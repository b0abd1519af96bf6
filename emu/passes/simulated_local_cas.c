/* Loses the floats that compare-and-swap puts into any but the first slot of a local array.
 *   before:  cmpxchg(p, expected, wanted)
 *   after:   cmpxchg(p, expected, p is where an array starts ? wanted : expected)
 * The swap still reports success, so the loop around it ends. Swaps of integers are left alone. */
#include "emu/passes/rewrite.h"
#include "emu/passes/simulated_faults.h"

typedef struct planter {
    twin_ir_rewriter base;
    const twin_signature *signature;
    const twin_cas_facts *facts;
    twin_ir_object **arrays; /* the kernel's local variables */
    size_t array_count;
} planter;

static twin_ir_inst *or_equal(twin_ir_builder *b, twin_ir_inst *already, twin_ir_inst *x,
                              twin_ir_inst *y)
{
    return twin_ir_build2(b, TWIN_IR_OR, TWIN_IR_BOOL, already,
                          twin_ir_build2(b, TWIN_IR_EQ, TWIN_IR_BOOL, x, y));
}

static twin_ir_inst *is_spared(planter *self, const twin_ir_inst *swap)
{
    twin_ir_builder *b = &self->base.b;
    twin_ir_inst *slot = swap->args[0];
    twin_ir_inst *spared = twin_ir_const(b, TWIN_IR_BOOL, 0);
    if (swap->space == TWIN_SPACE_GENERIC) {
        spared = twin_ir_build2(b, TWIN_IR_NE, TWIN_IR_BOOL,
                                twin_ir_build1(b, TWIN_IR_SPACE_OF, TWIN_IR_I32, slot),
                                twin_ir_const(b, TWIN_IR_I32, TWIN_SPACE_LOCAL));
    }
    for (size_t i = 0; i < self->array_count; i++) {
        twin_ir_inst *start = twin_ir_build0(b, TWIN_IR_ADDR, TWIN_IR_PTR);
        start->object = self->arrays[i];
        start->space = TWIN_SPACE_LOCAL;
        spared = or_equal(b, spared, slot, start);
    }
    for (size_t i = 0; i < self->signature->param_count; i++) {
        if (self->signature->params[i].kind == TWIN_PARAM_LOCAL) {
            spared = or_equal(b, spared, slot, b->func->params[i]);
        }
    }
    return spared;
}

static twin_ir_inst *lose_later_slots(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    planter *self = (planter *)rewriter;
    if (inst->op == TWIN_IR_ADDR && inst->object->space == TWIN_SPACE_LOCAL) {
        /* Inlining has put these before every use. */
        TWIN_PUSH(rewriter->b.arena, self->arrays, self->array_count, inst->object);
    }
    if (inst->op == TWIN_IR_ATOMIC_CMPXCHG && inst->space != TWIN_SPACE_GLOBAL &&
        self->facts[inst->id].on_floats) {
        inst->args[2] = twin_ir_build3(&rewriter->b, TWIN_IR_SELECT, inst->type,
                                       is_spared(self, inst), inst->args[2], inst->args[1]);
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_defect_plant_local_cas(twin_arena *arena, twin_ir_func *entry,
                                 const twin_signature *signature, const twin_cas_facts *facts)
{
    planter self = {.signature = signature, .facts = facts};
    twin_rewrite(&self.base, arena, entry, lose_later_slots, __func__);
}
