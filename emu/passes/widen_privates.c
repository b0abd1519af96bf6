/* Gives each private object room for a warp.
 *   interleaved, if all its accesses have one size:  a + offset * items + lane * size
 *   side by side otherwise:                          a + lane * bytes + offset
 * In the first, work-items that use the same index access one vector. */
#include "emu/passes/passes.h"

#include "emu/passes/rewrite.h"

#include <limits.h>

enum {
    SIDE_BY_SIDE = UCHAR_MAX,
    VECTOR_ALIGN = 64
};

typedef struct widener {
    twin_ir_rewriter base;
    uint32_t items;
    uint8_t *unit; /* by object: the size of its accesses, 0 before the first, or SIDE_BY_SIDE */
} widener;

static void survey(twin_ir_inst *inst, void *context)
{
    widener *s = context;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        twin_ir_inst *pointer = inst->args[i];
        const twin_ir_inst *address = twin_inst_private(pointer);
        if (!address || (inst->op == TWIN_IR_PTRADD && pointer == address &&
                         inst->args[1]->type == TWIN_IR_I32)) {
            continue;
        }
        uint8_t *unit = &s->unit[address->object->id];
        unsigned size = i == 0 && twin_inst_is_access(inst) ? twin_access_size(inst) : SIDE_BY_SIDE;
        *unit = *unit == 0 || *unit == size ? (uint8_t)size : SIDE_BY_SIDE;
    }
}

static twin_ir_inst *advance(twin_ir_builder *b, twin_ir_inst *pointer, twin_ir_inst *count,
                             uint64_t bytes)
{
    twin_ir_inst *offset = twin_ir_with_const(b, TWIN_IR_MUL, count, bytes);
    return twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, pointer, offset);
}

static twin_ir_inst *widen_object(widener *s, twin_ir_inst *address)
{
    twin_ir_builder *b = &s->base.b;
    twin_ir_object *object = address->object;
    uint64_t bytes = (object->size + object->align - 1) / object->align * object->align;
    unsigned unit = s->unit[object->id];
    object->size = bytes * s->items;
    object->align = object->align < VECTOR_ALIGN ? VECTOR_ALIGN : object->align;
    twin_ir_append(b->block, address);
    return advance(b, address, twin_ir_build0(b, TWIN_IR_LANE, TWIN_IR_I32),
                   unit == SIDE_BY_SIDE ? bytes : unit);
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    widener *s = (widener *)rewriter;
    const twin_ir_inst *address = twin_inst_private(inst);
    if (address == inst) {
        return widen_object(s, inst);
    }
    if (address && s->unit[address->object->id] != SIDE_BY_SIDE) {
        return advance(&rewriter->b, inst->args[0], inst->args[1], s->items);
    }
    return twin_rewrite_keep(rewriter, inst);
}

void twin_pass_widen_privates(twin_arena *arena, twin_ir_func *func, uint32_t items)
{
    widener s = {.items = items, .unit = TWIN_NEW_ARRAY(arena, uint8_t, func->object_count)};
    twin_ir_walk(&func->body, survey, &s);
    twin_rewrite(&s.base, arena, func, rule, __func__);
}
