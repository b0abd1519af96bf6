/* Follows which bits of a partly unset value are set, through the operations that mask, move and
 * pack bits. The poison has room for 32, so for a 64-bit value each stands for a pair. */
#include "emu/vm/poison.h"

#include "emu/vm/compute.h"

enum {
    SET_SHIFT = 32
};

static uint64_t mask_of(unsigned size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

uint64_t twin_poison_make(uint32_t origin, uint64_t set, unsigned size)
{
    uint64_t kept = size < 8 ? set & mask_of(size) : 0;
    if ((set & mask_of(size)) == mask_of(size)) {
        return 0;
    }
    for (unsigned pair = 0; size == 8 && set && pair < 32; pair++) {
        kept |= (uint64_t)((set >> 2 * pair & 3) == 3) << pair;
    }
    return twin_poison_kind_of(origin) >= TWIN_POISON_UNSET_INPUT ? origin | kept << SET_SHIFT
                                                                  : origin;
}

uint64_t twin_poison_bits_set(uint64_t poison, unsigned size)
{
    uint64_t kept = poison >> SET_SHIFT;
    uint64_t set = size < 8 ? kept : 0;
    for (unsigned pair = 0; size == 8 && kept && pair < 32; pair++) {
        set |= (kept >> pair & 1) * 3 << 2 * pair;
    }
    return poison ? set : mask_of(size);
}

static bool only_moves_bits(twin_ir_op op)
{
    return op == TWIN_IR_AND || op == TWIN_IR_OR || op == TWIN_IR_SHL || op == TWIN_IR_LSHR ||
           op == TWIN_IR_ROTL || op == TWIN_IR_TRUNC || op == TWIN_IR_ZEXT || op == TWIN_IR_BITCAST;
}

/* The bits of the result that are set, if those of the operands are `x` and `y`. */
static uint64_t bits_set(const twin_ir_inst *inst, twin_register a, twin_register b, uint64_t x,
                         uint64_t y)
{
    uint64_t all = twin_ir_type_mask(inst->args[0]->type);
    uint64_t both = x & y;
    switch (inst->op) {
    case TWIN_IR_AND:
        return both | (x & ~a.bits) | (y & ~b.bits);
    case TWIN_IR_OR:
        return both | (x & a.bits) | (y & b.bits);
    case TWIN_IR_XOR:
    case TWIN_IR_NOT:
    case TWIN_IR_BITCAST:
        return both;
    case TWIN_IR_ADD:
    case TWIN_IR_SUB:
    case TWIN_IR_MUL:
        /* A carry goes only upwards. */
        return both & ~(both + 1);
    case TWIN_IR_SHL:
    case TWIN_IR_LSHR:
    case TWIN_IR_ASHR:
    case TWIN_IR_ROTL:
        return b.poison ? 0 : ~twin_compute(inst, (uint64_t[3]){~x & all, b.bits, 0});
    case TWIN_IR_TRUNC:
    case TWIN_IR_ZEXT:
    case TWIN_IR_SEXT:
        return ~twin_compute(inst, (uint64_t[3]){~x & all, 0, 0});
    default:
        return 0;
    }
}

static bool is_other_poison(twin_register value)
{
    return value.poison && twin_poison_kind_of(value.poison) < TWIN_POISON_UNSET_INPUT;
}

uint64_t twin_poison_result(const twin_op *op, uint64_t poison, twin_register a, twin_register b)
{
    const twin_ir_inst *inst = op->inst;
    uint32_t origin =
        twin_poison_origin(only_moves_bits(inst->op) ? poison : twin_poison_used(poison));
    /* An INDEX takes several instructions at once, and a boolean has no parts. */
    if (!inst->arg_count || op->code == TWIN_BC_INDEX || is_other_poison(a) || is_other_poison(b) ||
        !(a.poison | b.poison) || inst->type == TWIN_IR_BOOL || inst->type == TWIN_IR_VOID ||
        inst->args[0]->type == TWIN_IR_BOOL) {
        return twin_poison_used(poison);
    }
    unsigned size = twin_ir_type_size(inst->args[0]->type);
    uint64_t set = bits_set(inst, a, b, twin_poison_bits_set(a.poison, size),
                            twin_poison_bits_set(b.poison, size));
    return twin_poison_make(origin, set, twin_ir_type_size(inst->type));
}
