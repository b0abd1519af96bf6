/* Which pure instructions have an opcode of their own. */
#include "emu/inspect/code.h"

static const uint8_t any_width[TWIN_IR_OP_COUNT] = {
    [TWIN_IR_ADD] = TWIN_DO_ADD,
    [TWIN_IR_SUB] = TWIN_DO_SUB,
    [TWIN_IR_MUL] = TWIN_DO_MUL,
    [TWIN_IR_AND] = TWIN_DO_AND,
    [TWIN_IR_OR] = TWIN_DO_OR,
    [TWIN_IR_XOR] = TWIN_DO_XOR,
    [TWIN_IR_SHL] = TWIN_DO_SHL,
    [TWIN_IR_LSHR] = TWIN_DO_LSHR,
    [TWIN_IR_TRUNC] = TWIN_DO_TRUNC,
    [TWIN_IR_ZEXT] = TWIN_DO_TRUNC,
    [TWIN_IR_BITCAST] = TWIN_DO_TRUNC,
    [TWIN_IR_SEXT] = TWIN_DO_SEXT,
    [TWIN_IR_EQ] = TWIN_DO_EQ,
    [TWIN_IR_NE] = TWIN_DO_NE,
    [TWIN_IR_SLT] = TWIN_DO_SLT,
    [TWIN_IR_SLE] = TWIN_DO_SLE,
    [TWIN_IR_ULT] = TWIN_DO_ULT,
    [TWIN_IR_ULE] = TWIN_DO_ULE,
    [TWIN_IR_SELECT] = TWIN_DO_SELECT,
    [TWIN_IR_PTRDIFF] = TWIN_DO_SUB,
    [TWIN_IR_UNSET] = TWIN_DO_UNSET,
    [TWIN_IR_PTRTOINT] = TWIN_DO_QUERY,
    [TWIN_IR_INTTOPTR] = TWIN_DO_QUERY,
    [TWIN_IR_SPACE_OF] = TWIN_DO_QUERY,
    [TWIN_IR_IMAGE_DATA] = TWIN_DO_MOVE,
    [TWIN_IR_IMAGE_INFO] = TWIN_DO_QUERY,
    [TWIN_IR_GLOBAL_ID] = TWIN_DO_QUERY,
    [TWIN_IR_GLOBAL_SIZE] = TWIN_DO_QUERY,
    [TWIN_IR_GLOBAL_OFFSET] = TWIN_DO_QUERY,
    [TWIN_IR_WORK_DIM] = TWIN_DO_QUERY,
    [TWIN_IR_PRINTF] = TWIN_DO_QUERY,
};

static const uint8_t of_floats[TWIN_IR_OP_COUNT] = {
    [TWIN_IR_FADD] = TWIN_DO_FADD32,   [TWIN_IR_FSUB] = TWIN_DO_FSUB32,
    [TWIN_IR_FMUL] = TWIN_DO_FMUL32,   [TWIN_IR_FMA] = TWIN_DO_FMA32,
    [TWIN_IR_FMULADD] = TWIN_DO_FMA32, [TWIN_IR_FLT] = TWIN_DO_FLT32,
};

twin_opcode twin_opcode_of(const twin_ir_inst *inst)
{
    if (twin_ir_op_is(inst->op, TWIN_OP_GROUPING)) {
        return TWIN_DO_QUERY;
    }
    if (inst->flags & TWIN_IR_SIGNED) {
        return inst->op == TWIN_IR_ADD   ? TWIN_DO_ADD_SIGNED
               : inst->op == TWIN_IR_SUB ? TWIN_DO_SUB_SIGNED
               : inst->op == TWIN_IR_MUL ? TWIN_DO_MUL_SIGNED
                                         : TWIN_DO_COMPUTE;
    }
    if (inst->op == TWIN_IR_PTRADD) {
        return inst->args[1]->type == TWIN_IR_I64 ? TWIN_DO_ADD : TWIN_DO_COMPUTE;
    }
    if (of_floats[inst->op] && inst->args[0]->type == TWIN_IR_F32) {
        return (twin_opcode)of_floats[inst->op];
    }
    return (twin_opcode)any_width[inst->op];
}
