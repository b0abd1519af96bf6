/* The value of a pure instruction that has no opcode of its own, and whether it is defined. */
#include "emu/vm/values.h"

/* Why a pure instruction's result is not defined, or 0. */
static twin_poison_kind undefined(const twin_op *op, const uint64_t args[3])
{
    const twin_ir_inst *inst = op->inst;
    uint64_t least = (op->number >> 1) + 1;
    switch (inst->op) {
    case TWIN_IR_SDIV:
    case TWIN_IR_SREM:
        return args[1] == 0 || (args[0] == least && args[1] == op->number) ? TWIN_POISON_UNDEFINED
                                                                           : 0;
    case TWIN_IR_UDIV:
    case TWIN_IR_UREM:
        return args[1] == 0 ? TWIN_POISON_UNDEFINED : 0;
    case TWIN_IR_NEG:
        return (inst->flags & TWIN_IR_SIGNED) && args[0] == least ? TWIN_POISON_OVERFLOW : 0;
    case TWIN_IR_FTOS:
    case TWIN_IR_FTOU:
        return twin_compute_saturates(inst, twin_float_of(inst->args[0]->type, args[0]))
                   ? TWIN_POISON_DEVICES_CHOICE
                   : 0;
    default:
        return 0;
    }
}

twin_register twin_value_compute(const twin_op *op, uint32_t at, twin_register a, twin_register b,
                                 twin_register c)
{
    const uint64_t args[3] = {a.bits, b.bits, c.bits};
    uint64_t poison = worse_poison(worse_poison(a.poison, b.poison), c.poison);
    twin_poison_kind kind = poison ? 0 : undefined(op, args);
    return (twin_register){twin_compute(op->inst, args), kind ? TWIN_POISON(kind, at) : poison};
}

twin_register twin_op_value(const twin_op_inputs *t, twin_opcode code)
{
    switch (code) {
#define VALUE(name, result)                                                                        \
    case TWIN_BC_##name:                                                                           \
        return twin_value_##name(t);
#include "emu/vm/values.def"
#undef VALUE
    default:
        return (twin_register){0};
    }
}
