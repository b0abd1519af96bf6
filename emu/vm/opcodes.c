/* Which pure instructions have an opcode of their own. */
#include "emu/vm/bytecode.h"

#define SAME(name) [TWIN_IR_##name] = TWIN_BC_##name
#define SIZED(name, bits) [TWIN_IR_##name] = TWIN_BC_##name##bits

static const uint8_t any_width[TWIN_IR_OP_COUNT] = {
    SAME(ADD),
    SAME(SUB),
    SAME(MUL),
    SAME(UDIV),
    SAME(UREM),
    SAME(SDIV),
    SAME(SREM),
    SAME(AND),
    SAME(OR),
    SAME(XOR),
    SAME(NOT),
    SAME(SHL),
    SAME(LSHR),
    SAME(ASHR),
    SAME(ROTL),
    SAME(SMIN),
    SAME(SMAX),
    SAME(UMIN),
    SAME(UMAX),
    SAME(TRUNC),
    SAME(SEXT),
    SAME(EQ),
    SAME(NE),
    SAME(SLT),
    SAME(SLE),
    SAME(ULT),
    SAME(ULE),
    SAME(SELECT),
    SAME(FNEG),
    SAME(FABS),
    SAME(COPYSIGN),
    SAME(UNSET),
    SAME(UNDEFINED_IF),
    SAME(IMPLEMENTATION_DEFINED_IF),
    [TWIN_IR_OUT_OF_BOUNDS_IF] = TWIN_BC_UNDEFINED_IF,
    [TWIN_IR_ZEXT] = TWIN_BC_TRUNC,
    [TWIN_IR_BITCAST] = TWIN_BC_TRUNC,
    [TWIN_IR_PTRDIFF] = TWIN_BC_SUB,
    [TWIN_IR_INEXACT] = TWIN_BC_NOTE,
    [TWIN_IR_ABS_ERROR] = TWIN_BC_NOTE,
    [TWIN_IR_EITHER] = TWIN_BC_NOTE,
    [TWIN_IR_PTRTOINT] = TWIN_BC_QUERY,
    [TWIN_IR_INTTOPTR] = TWIN_BC_QUERY,
    [TWIN_IR_SPACE_OF] = TWIN_BC_QUERY,
    [TWIN_IR_IMAGE_DATA] = TWIN_BC_MOVE,
    [TWIN_IR_PART] = TWIN_BC_MOVE,
    [TWIN_IR_IMAGE_INFO] = TWIN_BC_QUERY,
    [TWIN_IR_GLOBAL_ID] = TWIN_BC_QUERY,
    [TWIN_IR_GLOBAL_SIZE] = TWIN_BC_QUERY,
    [TWIN_IR_GLOBAL_OFFSET] = TWIN_BC_QUERY,
    [TWIN_IR_WORK_DIM] = TWIN_BC_QUERY,
    [TWIN_IR_PRINTF] = TWIN_BC_QUERY,
};

static const uint8_t of_singles[TWIN_IR_OP_COUNT] = {
    SIZED(FADD, 32), SIZED(FSUB, 32),   SIZED(FMUL, 32),
    SIZED(FDIV, 32), SIZED(FMA, 32),    SIZED(SQRT, 32),
    SIZED(FMIN, 32), SIZED(FMAX, 32),   SIZED(FLOOR, 32),
    SIZED(MATH, 32), SIZED(FEQ, 32),    SIZED(FNE, 32),
    SIZED(FLT, 32),  SIZED(FLE, 32),    [TWIN_IR_FMULADD] = TWIN_BC_FMA32,
    SIZED(RINT, 32), SIZED(FTRUNC, 32),
};

static const uint8_t of_doubles[TWIN_IR_OP_COUNT] = {
    SIZED(FADD, 64), SIZED(FSUB, 64), SIZED(FMUL, 64), SIZED(FDIV, 64),
    SIZED(FMA, 64),  SIZED(FLT, 64),  SIZED(FLE, 64),  SIZED(FEQ, 64),
    SIZED(FNE, 64),  SIZED(SQRT, 64), SIZED(MATH, 64), [TWIN_IR_FMULADD] = TWIN_BC_FMA64,
};

static twin_opcode of_signed(const twin_ir_inst *inst)
{
    bool is_int = inst->type == TWIN_IR_I32;
    switch (inst->op) {
    case TWIN_IR_ADD:
        return is_int ? TWIN_BC_ADD_INT : TWIN_BC_ADD_SIGNED;
    case TWIN_IR_SUB:
        return is_int ? TWIN_BC_SUB_INT : TWIN_BC_SUB_SIGNED;
    case TWIN_IR_MUL:
        return is_int ? TWIN_BC_MUL_INT : TWIN_BC_MUL_SIGNED;
    default:
        return TWIN_BC_COMPUTE;
    }
}

twin_opcode twin_opcode_of(const twin_ir_inst *inst)
{
    twin_ir_op op = inst->op;
    twin_ir_type operand = inst->arg_count ? inst->args[0]->type : TWIN_IR_VOID;
    if ((op == TWIN_IR_GLOBAL_ID || op == TWIN_IR_LOCAL_ID) && inst->args[0]->op == TWIN_IR_CONST &&
        inst->args[0]->bits < 3) {
        return op == TWIN_IR_GLOBAL_ID ? TWIN_BC_GLOBAL_ID : TWIN_BC_LOCAL_ID;
    }
    if (twin_ir_op_is(op, TWIN_OP_GROUPING)) {
        return TWIN_BC_QUERY;
    }
    if (inst->flags & TWIN_IR_SIGNED) {
        return of_signed(inst);
    }
    if (op == TWIN_IR_PTRADD) {
        return inst->args[1]->type == TWIN_IR_I64 ? TWIN_BC_ADD : TWIN_BC_COMPUTE;
    }
    if ((op == TWIN_IR_STOF || op == TWIN_IR_UTOF) && inst->type == TWIN_IR_F32) {
        return op == TWIN_IR_STOF ? TWIN_BC_STOF32 : TWIN_BC_UTOF32;
    }
    if (op == TWIN_IR_FTOS && operand == TWIN_IR_F32 && inst->type == TWIN_IR_I32) {
        return TWIN_BC_FTOS32;
    }
    if (op == TWIN_IR_FCONV && operand != TWIN_IR_F16 && inst->type != TWIN_IR_F16 &&
        operand != inst->type) {
        return operand == TWIN_IR_F32 ? TWIN_BC_FCONV32 : TWIN_BC_FCONV64;
    }
    uint8_t sized = operand == TWIN_IR_F32   ? of_singles[op]
                    : operand == TWIN_IR_F64 ? of_doubles[op]
                                             : 0;
    return (twin_opcode)(sized ? sized : any_width[op]);
}
