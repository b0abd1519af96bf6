/* Traces a pointer back to the argument or object that it is an offset from. */
#include "emu/analysis/aliasing.h"

#include "emu/ir/query.h"

twin_ir_inst *twin_inst_root(twin_ir_inst *pointer)
{
    while (pointer->op == TWIN_IR_PTRADD) {
        pointer = pointer->args[0];
    }
    return pointer;
}

twin_ir_inst *twin_inst_private(twin_ir_inst *pointer)
{
    twin_ir_inst *root = twin_inst_root(pointer);
    return root->op == TWIN_IR_ADDR && root->object->space == TWIN_SPACE_PRIVATE ? root : NULL;
}

const twin_ir_inst *twin_inst_fixed_address(const twin_ir_inst *pointer, uint64_t *offset)
{
    *offset = 0;
    if (pointer->op == TWIN_IR_PTRADD && pointer->args[1]->op == TWIN_IR_CONST &&
        pointer->args[1]->type == TWIN_IR_I32) {
        *offset = pointer->args[1]->bits;
        pointer = pointer->args[0];
    }
    return pointer->op == TWIN_IR_ADDR ? pointer : NULL;
}

/* One buffer can be given as both global and constant memory. */
static twin_space memory_of(const twin_ir_inst *access)
{
    return access->space == TWIN_SPACE_CONSTANT ? TWIN_SPACE_GLOBAL : access->space;
}

/* The ADDR or PARAM through which alone the access's memory can be reached, or NULL. */
static const twin_ir_inst *owner_of(const twin_ir_inst *access)
{
    const twin_ir_inst *root = twin_inst_root(access->args[0]);
    root = root->op == TWIN_IR_IMAGE_DATA ? root->args[0] : root;
    return root->op == TWIN_IR_ADDR || (root->flags & TWIN_IR_NO_ALIAS) ? root : NULL;
}

bool twin_accesses_may_alias(const twin_ir_inst *a, const twin_ir_inst *b)
{
    const twin_ir_inst *first = owner_of(a);
    const twin_ir_inst *second = owner_of(b);
    if (first && second) {
        bool objects = first->op == TWIN_IR_ADDR && second->op == TWIN_IR_ADDR;
        return objects ? first->object == second->object : first == second;
    }
    return memory_of(a) == memory_of(b) || a->space == TWIN_SPACE_GENERIC ||
           b->space == TWIN_SPACE_GENERIC;
}
