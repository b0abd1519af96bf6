/* The interpreter's loop. It is compiled twice, so that the checks pay nothing for bounds. */
#include "emu/inspect/machine.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t graver(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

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
    case TWIN_IR_UNDEFINED_IF:
        return args[1] ? TWIN_POISON_UNDEFINED : 0;
    case TWIN_IR_IMPLEMENTATION_DEFINED_IF:
        return args[1] ? TWIN_POISON_DEVICES_CHOICE : 0;
    default:
        return 0;
    }
}

static twin_register compute(const twin_machine *m, const twin_op *op, const twin_register *r)
{
    const uint64_t args[3] = {r[op->a].bits, r[op->b].bits, r[op->c].bits};
    uint32_t poison = graver(graver(r[op->a].poison, r[op->b].poison), r[op->c].poison);
    twin_poison_kind kind = poison ? 0 : undefined(op, args);
    return (twin_register){twin_compute(op->inst, args),
                           kind ? TWIN_POISON(kind, twin_op_index(m, op)) : poison};
}

/* Zero decides a product or an AND whatever the other operand is, as all ones does an OR. */
INLINE uint32_t unless_decided(twin_register a, twin_register b, uint64_t deciding)
{
    uint32_t poison = graver(a.poison, b.poison);
    bool decided =
        poison && ((!a.poison && a.bits == deciding) || (!b.poison && b.bits == deciding));
    return decided ? 0 : poison;
}

INLINE twin_register checked(const twin_machine *m, const twin_op *op, int64_t value,
                             bool overflowed, uint32_t poison)
{
    if (__builtin_expect(overflowed || value != twin_signed_of((uint64_t)value, op->shift), 0) &&
        !poison) {
        poison = TWIN_POISON(TWIN_POISON_OVERFLOW, twin_op_index(m, op));
    }
    return (twin_register){(uint64_t)value & op->number, poison};
}

INLINE twin_register value_of(const twin_machine *m, const twin_item *item, const twin_op *op,
                              const twin_register *r)
{
    const twin_register a = r[op->a];
    const twin_register b = r[op->b];
    const uint32_t poison = graver(a.poison, b.poison);
    const uint64_t mask = op->number;
    int64_t whole;
    bool overflowed;
    switch ((twin_opcode)op->code) {
    case TWIN_DO_MOVE:
        return a;
    case TWIN_DO_ADD:
        return (twin_register){(a.bits + b.bits) & mask, poison};
    case TWIN_DO_SUB:
        return (twin_register){(a.bits - b.bits) & mask, poison};
    case TWIN_DO_MUL:
        return (twin_register){(a.bits * b.bits) & mask, unless_decided(a, b, 0)};
    case TWIN_DO_ADD_SIGNED:
        overflowed = __builtin_add_overflow(twin_signed_of(a.bits, op->shift),
                                            twin_signed_of(b.bits, op->shift), &whole);
        return checked(m, op, whole, overflowed, poison);
    case TWIN_DO_SUB_SIGNED:
        overflowed = __builtin_sub_overflow(twin_signed_of(a.bits, op->shift),
                                            twin_signed_of(b.bits, op->shift), &whole);
        return checked(m, op, whole, overflowed, poison);
    case TWIN_DO_MUL_SIGNED:
        overflowed = __builtin_mul_overflow(twin_signed_of(a.bits, op->shift),
                                            twin_signed_of(b.bits, op->shift), &whole);
        return checked(m, op, whole, overflowed, unless_decided(a, b, 0));
    case TWIN_DO_AND:
        return (twin_register){a.bits & b.bits, unless_decided(a, b, 0)};
    case TWIN_DO_OR:
        return (twin_register){a.bits | b.bits, unless_decided(a, b, mask)};
    case TWIN_DO_XOR:
        return (twin_register){a.bits ^ b.bits, poison};
    case TWIN_DO_SHL:
        return (twin_register){(a.bits << (b.bits & (63u - op->shift))) & mask, poison};
    case TWIN_DO_LSHR:
        return (twin_register){a.bits >> (b.bits & (63u - op->shift)), poison};
    case TWIN_DO_TRUNC:
        return (twin_register){a.bits & mask, poison};
    case TWIN_DO_SEXT:
        return (twin_register){(uint64_t)twin_signed_of(a.bits, op->shift) & mask, poison};
    case TWIN_DO_EQ:
        return (twin_register){a.bits == b.bits, poison};
    case TWIN_DO_NE:
        return (twin_register){a.bits != b.bits, poison};
    case TWIN_DO_SLT:
        return (twin_register){(int64_t)(a.bits << op->shift) < (int64_t)(b.bits << op->shift),
                               poison};
    case TWIN_DO_SLE:
        return (twin_register){(int64_t)(a.bits << op->shift) <= (int64_t)(b.bits << op->shift),
                               poison};
    case TWIN_DO_ULT:
        return (twin_register){a.bits < b.bits, poison};
    case TWIN_DO_ULE:
        return (twin_register){a.bits <= b.bits, poison};
    case TWIN_DO_SELECT:
        return (twin_register){a.bits ? b.bits : r[op->c].bits,
                               a.bits ? poison : graver(a.poison, r[op->c].poison)};
    case TWIN_DO_FADD32:
        return (twin_register){twin_bits_of_f32(twin_f32_of(a.bits) + twin_f32_of(b.bits)), poison};
    case TWIN_DO_FSUB32:
        return (twin_register){twin_bits_of_f32(twin_f32_of(a.bits) - twin_f32_of(b.bits)), poison};
    case TWIN_DO_FMUL32:
        return (twin_register){twin_bits_of_f32(twin_f32_of(a.bits) * twin_f32_of(b.bits)), poison};
    case TWIN_DO_FMA32:
        return (twin_register){twin_bits_of_f32(fmaf(twin_f32_of(a.bits), twin_f32_of(b.bits),
                                                     twin_f32_of(r[op->c].bits))),
                               graver(poison, r[op->c].poison)};
    case TWIN_DO_FLT32:
        return (twin_register){twin_f32_of(a.bits) < twin_f32_of(b.bits), poison};
    case TWIN_DO_INDEX:
        return (twin_register){a.bits + (uint64_t)twin_signed_of(b.bits, op->shift) * mask, poison};
    case TWIN_DO_QUERY:
        return (twin_register){twin_query(m, item, op->inst, a.bits) & mask, a.poison};
    case TWIN_DO_UNSET:
        return (twin_register){0, TWIN_POISON(TWIN_POISON_UNSET, twin_op_index(m, op))};
    default:
        return compute(m, op, r);
    }
}

INLINE bool branches(twin_machine *m, twin_item *item, const twin_op *op, bool bounded)
{
    const twin_register test = item->regs[op->a];
    if (bounded) {
        twin_bounded_branch(m, item, op);
    } else if (__builtin_expect(test.poison != 0, 0)) {
        twin_fault_poison(m, test.poison, TWIN_SINK_BRANCH, op->inst, twin_item_actor(m, item),
                          NULL);
    }
    return (test.bits != 0) == (op->code == TWIN_DO_JUMP_IF);
}

/* The operations that are rare in a loop's body. Gives the next one, or NULL to pause. */
static const twin_op *other(twin_machine *m, twin_item *item, const twin_op *op)
{
    const twin_op *ops = m->code->ops;
    bool bounded = m->pass == TWIN_PASS_BOUNDS;
    switch ((twin_opcode)op->code) {
    case TWIN_DO_ATOMIC:
        (bounded ? twin_bounded_atomic : twin_access_atomic)(m, item, op);
        return op + 1;
    case TWIN_DO_DECLARE:
        twin_access_declare(m, item, op);
        return op + 1;
    case TWIN_DO_FENCE:
        twin_race_fence(m, item, item->regs[op->a].bits);
        return op + 1;
    case TWIN_DO_CALL:
        item->regs[op->d].bits = twin_op_index(m, op) + 1;
        return ops + op->c;
    case TWIN_DO_RETURN:
        return ops + item->regs[op->a].bits;
    case TWIN_DO_REJOIN:
        twin_bounded_rejoin(m, item, op);
        return op + 1;
    default:
        item->at = twin_op_index(m, op) + 1;
        item->state = op->code == TWIN_DO_BARRIER             ? TWIN_ITEM_AT_BARRIER
                      : op->code == TWIN_DO_SUB_GROUP_BARRIER ? TWIN_ITEM_AT_SUB_GROUP_BARRIER
                      : op->code == TWIN_DO_YIELD             ? TWIN_ITEM_AT_YIELD
                                                              : TWIN_ITEM_DONE;
        return NULL;
    }
}

INLINE void run(twin_machine *m, twin_item *item, bool bounded)
{
    const twin_op *ops = m->code->ops;
    const twin_op *op = ops + item->at;
    twin_register *r = item->regs;
    twin_watch *watch = &m->item_watch;
    twin_watch_start(m, watch);
    for (;;) {
        while (op->code < TWIN_DO_LOAD) {
            twin_register value = value_of(m, item, op, r);
            if (bounded) {
                twin_bounded_value(m, item, op, value);
            }
            r[op->d].bits = value.bits;
            r[op->d].poison = value.poison;
            op++;
        }
        if (op->code == TWIN_DO_LOAD) {
            (bounded ? twin_bounded_load : twin_access_load)(m, item, op++);
        } else if (op->code == TWIN_DO_JUMP_IF || op->code == TWIN_DO_JUMP_UNLESS) {
            op = branches(m, item, op, bounded) ? ops + op->c : op + 1;
        } else if (op->code == TWIN_DO_REPEAT) {
            if (++watch->turns >= watch->next_look && !twin_progress_item(m, item, op)) {
                return;
            }
            op = ops + op->c;
        } else if (op->code == TWIN_DO_STORE) {
            (bounded ? twin_bounded_store : twin_access_store)(m, item, op++);
        } else if (op->code == TWIN_DO_JUMP) {
            op = ops + op->c;
        } else {
            op = other(m, item, op);
            if (!op) {
                return;
            }
        }
    }
}

void twin_item_run(twin_machine *m, twin_item *item)
{
    if (m->pass == TWIN_PASS_BOUNDS) {
        run(m, item, true);
    } else {
        run(m, item, false);
    }
}
