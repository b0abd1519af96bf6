/* Questions about one instruction or block that need no analysis. */
#include "emu/ir/query.h"

bool twin_block_breaks(const twin_ir_block *block)
{
    return block->last && block->last->op == TWIN_IR_BREAK;
}

uint32_t twin_block_size(const twin_ir_block *block)
{
    uint32_t size = 0;
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        size += 1 + twin_block_size(&inst->body) + twin_block_size(&inst->otherwise);
    }
    return size;
}

bool twin_block_has(const twin_ir_block *block, twin_ir_op op)
{
    const twin_ir_inst *inst = block->first;
    while (inst && inst->op != op && !twin_block_has(&inst->body, op) &&
           !twin_block_has(&inst->otherwise, op)) {
        inst = inst->next;
    }
    return inst != NULL;
}

bool twin_loop_step(const twin_ir_inst *loop, const twin_ir_inst *get, int64_t *step)
{
    if (!get->var->carried || get->var->join != loop) {
        return false;
    }
    for (const twin_ir_inst *inst = loop->body.first; inst; inst = inst->next) {
        const twin_ir_inst *next =
            inst->op == TWIN_IR_SET && inst->var == get->var ? inst->args[0] : NULL;
        if (next && next->op == TWIN_IR_ADD && next->args[0] == get &&
            next->args[1]->op == TWIN_IR_CONST) {
            *step = twin_ir_const_signed(next->args[1]);
            return true;
        }
    }
    return false;
}

twin_ir_inst *twin_inst_uncast(const twin_ir_inst *value)
{
    while (value->op == TWIN_IR_BITCAST) {
        value = value->args[0];
    }
    return (twin_ir_inst *)value;
}

bool twin_inst_is_shared_volatile(const twin_ir_inst *inst)
{
    return (inst->flags & TWIN_IR_VOLATILE) && inst->space != TWIN_SPACE_PRIVATE;
}

bool twin_inst_polls(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_ATOMIC_CMPXCHG || inst->op == TWIN_IR_ATOMIC_XCHG ||
           inst->op == TWIN_IR_ATOMIC_LOAD ||
           (inst->op == TWIN_IR_LOAD && twin_inst_is_shared_volatile(inst));
}

bool twin_inst_is_cheap(const twin_ir_inst *inst)
{
    switch (inst->op) {
    case TWIN_IR_SDIV:
    case TWIN_IR_UDIV:
    case TWIN_IR_SREM:
    case TWIN_IR_UREM:
        return inst->args[1]->op == TWIN_IR_CONST && inst->type != TWIN_IR_I64;
    case TWIN_IR_MATH:
    case TWIN_IR_SPACE_OF:
    case TWIN_IR_PTRTOINT:
    case TWIN_IR_INTTOPTR:
    case TWIN_IR_IMAGE_DATA:
    case TWIN_IR_IMAGE_INFO:
        return false;
    default:
        return twin_ir_op_is(inst->op, TWIN_OP_PURE);
    }
}

bool twin_inst_is_access(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_LOAD || inst->op == TWIN_IR_STORE;
}

unsigned twin_access_size(const twin_ir_inst *access)
{
    return twin_ir_type_size(twin_access_type(access));
}

twin_ir_type twin_access_type(const twin_ir_inst *access)
{
    return access->op == TWIN_IR_STORE ? access->args[1]->type : access->type;
}
