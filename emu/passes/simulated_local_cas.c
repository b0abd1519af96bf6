/* Loses the floats that compare-and-swap puts into any but the first slot of a local array.
 *   before:  cmpxchg(p, expected, wanted)
 *   after:   cmpxchg(p, expected, p is where an array starts ? wanted : expected)
 * The swap still reports success, so the loop around it ends. Swaps of integers are left alone. */
#include "emu/passes/rewrite.h"
#include "emu/passes/simulated_faults.h"

/* What may hold the bits of a float, whatever the order of the instructions. Each table is by id.
 */
typedef struct float_bits {
    bool *values, *vars;
    bool in_private_memory;
    bool grew;
} float_bits;

static bool holds_float(const float_bits *bits, const twin_ir_inst *value)
{
    return twin_ir_type_is_float(value->type) || bits->values[value->id];
}

static void mark(float_bits *bits, bool *flag, bool holds)
{
    bits->grew |= holds && !*flag;
    *flag |= holds;
}

/* The idiom reinterprets with as_uint(), or through a union or a pointer. */
static void follow(twin_ir_inst *inst, void *context)
{
    float_bits *bits = context;
    bool *own = &bits->values[inst->id];
    switch (inst->op) {
    case TWIN_IR_BITCAST:
        mark(bits, own, true);
        break;
    case TWIN_IR_SELECT:
        mark(bits, own, holds_float(bits, inst->args[1]) || holds_float(bits, inst->args[2]));
        break;
    case TWIN_IR_SET:
        mark(bits, &bits->vars[inst->var->id], holds_float(bits, inst->args[0]));
        break;
    case TWIN_IR_GET:
        mark(bits, own, bits->vars[inst->var->id]);
        break;
    case TWIN_IR_STORE:
        mark(bits, &bits->in_private_memory,
             inst->space == TWIN_SPACE_PRIVATE && holds_float(bits, inst->args[1]));
        break;
    case TWIN_IR_LOAD:
        mark(bits, own, inst->space == TWIN_SPACE_PRIVATE && bits->in_private_memory);
        break;
    default:
        break;
    }
}

typedef struct planter {
    twin_rewriter base;
    const twin_signature *signature;
    float_bits floats;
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

static twin_ir_inst *lose_later_slots(twin_rewriter *rewriter, twin_ir_inst *inst)
{
    planter *self = (planter *)rewriter;
    if (inst->op == TWIN_IR_ADDR && inst->object->space == TWIN_SPACE_LOCAL) {
        /* Inlining has put these before every use. */
        TWIN_PUSH(rewriter->b.arena, self->arrays, self->array_count, inst->object);
    }
    if (inst->op == TWIN_IR_ATOMIC_CMPXCHG && inst->space != TWIN_SPACE_GLOBAL &&
        holds_float(&self->floats, inst->args[2])) {
        inst->args[2] = twin_ir_build3(&rewriter->b, TWIN_IR_SELECT, inst->type,
                                       is_spared(self, inst), inst->args[2], inst->args[1]);
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_defect_plant_local_cas(twin_arena *arena, twin_ir_func *entry,
                                 const twin_signature *signature)
{
    planter self = {.signature = signature,
                    .floats = {.values = TWIN_NEW_ARRAY(arena, bool, entry->inst_count),
                               .vars = TWIN_NEW_ARRAY(arena, bool, entry->var_count)}};
    do {
        self.floats.grew = false;
        twin_ir_walk(&entry->body, follow, &self.floats);
    } while (self.floats.grew);
    twin_rewrite(&self.base, arena, entry, lose_later_slots, __func__);
}
