/* Runs a work-item's operations. On x86-64 the loop is compiled twice more for processors with a
 * fused multiply-add: for the checks, which so pay nothing for bounds, and for bounds. */
#include "emu/inspect/quick.h"

#include <math.h>

#if defined(__x86_64__) && !defined(TWIN_ONE_LOOP)
#define HAS_FUSED_LOOPS
#endif

typedef const twin_register *operand;

TWIN_INLINE uint32_t graver(uint32_t a, uint32_t b)
{
    /* Poison is rare, and a branch keeps it out of the chain of dependent instructions. */
    if (__builtin_expect(!(a | b), 1)) {
        return 0;
    }
    __asm__("" : "+r"(a));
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

/* The terms of values.def: results, with their operands' poison, and then operands. */

TWIN_INLINE twin_register unary(uint64_t bits, operand a)
{
    return (twin_register){bits, a->poison};
}

TWIN_INLINE twin_register binary(uint64_t bits, operand a, operand b)
{
    return (twin_register){bits, graver(a->poison, b->poison)};
}

TWIN_INLINE twin_register also(twin_register value, operand c)
{
    return binary(value.bits, &value, c);
}

TWIN_INLINE twin_register chosen(operand by, operand choice)
{
    return (twin_register){choice->bits, by->poison
                                             ? graver(twin_poison_used(by->poison), choice->poison)
                                             : choice->poison};
}

/* Zero decides a product or an AND whatever the other operand is, as all ones does an OR. */
TWIN_INLINE twin_register unless_decided(uint64_t bits, operand a, operand b, uint64_t deciding)
{
    if (__builtin_expect(!(a->poison | b->poison), 1) || (!a->poison && a->bits == deciding) ||
        (!b->poison && b->bits == deciding)) {
        return (twin_register){bits, 0};
    }
    return binary(bits, a, b);
}

TWIN_INLINE twin_register poisoned_if(bool condition, twin_poison_kind kind, const twin_machine *m,
                                      const twin_op *op, twin_register value)
{
    if (__builtin_expect(condition, 0) && !value.poison) {
        value.poison = TWIN_POISON(kind, twin_op_index(m, op));
    }
    return value;
}

TWIN_INLINE twin_register of_int(const twin_machine *m, const twin_op *op, int64_t exact,
                                 twin_register operands)
{
    return poisoned_if(exact != (int32_t)exact, TWIN_POISON_OVERFLOW, m, op,
                       unary((uint32_t)exact, &operands));
}

TWIN_INLINE twin_register of_signed(const twin_machine *m, const twin_op *op, __int128 exact,
                                    twin_register operands)
{
    return poisoned_if(exact != twin_signed_of((uint64_t)exact, op->shift), TWIN_POISON_OVERFLOW, m,
                       op, unary((uint64_t)exact & op->number, &operands));
}

TWIN_INLINE twin_register of_whole(const twin_op *op, int64_t value, operand a, operand b)
{
    return binary((uint64_t)value & op->number, a, b);
}

TWIN_INLINE twin_register of_single(float value, operand a, operand b)
{
    return binary(twin_bits_of_f32(value), a, b);
}

TWIN_INLINE twin_register of_double(double value, operand a, operand b)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return binary(bits, a, b);
}

TWIN_INLINE int64_t int_of(operand a)
{
    return (int32_t)a->bits;
}

TWIN_INLINE int64_t whole(const twin_op *op, operand a)
{
    return twin_signed_of(a->bits, op->shift);
}

TWIN_INLINE __int128 wide(const twin_op *op, operand a)
{
    return whole(op, a);
}

TWIN_INLINE bool less(const twin_op *op, operand a, operand b)
{
    return (int64_t)(a->bits << op->shift) < (int64_t)(b->bits << op->shift);
}

TWIN_INLINE unsigned places(const twin_op *op, uint64_t count)
{
    return (unsigned)count & (63u - op->shift);
}

TWIN_INLINE float single(operand a)
{
    return twin_f32_of(a->bits);
}

TWIN_INLINE double double_of(operand a)
{
    double value;
    memcpy(&value, &a->bits, sizeof value);
    return value;
}

TWIN_INLINE float call_single(const twin_maths_function *function, float x, float y)
{
    return function->unary32 ? function->unary32(x) : function->binary32(x, y);
}

TWIN_INLINE bool bound_quickly(const twin_machine *m, const twin_item *item, const twin_op *op,
                               twin_opcode code, uint64_t result)
{
    twin_bound *bounds = item->bounds;
    if (code == TWIN_DO_MOVE) {
        twin_bound *to = &bounds[op->d];
        const twin_bound *from = &bounds[op->a];
        to->kind = from->kind;
        to->is_ticket = from->is_ticket;
        to->is_member = from->is_member;
        to->first = from->first;
        to->span = from->span;
        return true;
    }
    if (twin_opcode_is_query(code) && item->is_anonymous && twin_query_is_personal(op->inst)) {
        return false;
    }
    if (op->is_free) {
        return m->bounds_quickly &&
               twin_quick_bound(op, &m->in->freedom, item->regs, bounds, result);
    }
    if (!twin_bound_is_exact(&bounds[op->a]) || !twin_bound_is_exact(&bounds[op->b]) ||
        !twin_bound_is_exact(&bounds[op->c])) {
        return false;
    }
    twin_bound_set(&bounds[op->d], TWIN_BOUND_EXACT, 0, 0);
    return true;
}

/* This and the next few give the next operation. */
TWIN_INLINE const twin_op *give(twin_machine *m, twin_item *item, const twin_op *op,
                                twin_register *r, twin_opcode code, twin_register value,
                                bool bounded)
{
    if (bounded && (value.poison || !bound_quickly(m, item, op, code, value.bits))) {
        twin_bounded_value(m, item, op, value);
    }
    bool copies = code == TWIN_DO_MOVE || code == TWIN_DO_TRUNC || code == TWIN_DO_SELECT;
    r[op->d].bits = value.bits;
    r[op->d].poison = copies || __builtin_expect(!value.poison, 1) ? value.poison
                                                                   : twin_poison_used(value.poison);
    return op + 1;
}

TWIN_INLINE const twin_op *branch(twin_machine *m, twin_item *item, const twin_op *op,
                                  const twin_register *r, bool test, bool bounded)
{
    operand a = &r[op->a];
    operand b = &r[op->b];
    if (bounded) {
        return twin_bounded_branch(m, item, op, test == op->sense);
    }
    if (__builtin_expect((a->poison | b->poison) != 0, 0)) {
        twin_fault_poison(m, graver(a->poison, b->poison), TWIN_SINK_BRANCH, op->inst,
                          twin_item_actor(m, item), NULL);
    }
    if (test == op->sense) {
        /* Keeps this a branch, which the processor can predict and run ahead of. */
        __asm__ volatile("");
        return m->code->ops + op->c;
    }
    return op + 1;
}

TWIN_INLINE const twin_op *load(twin_machine *m, twin_item *item, const twin_op *op,
                                twin_register *r, unsigned size, bool bounded)
{
    if (bounded) {
        twin_bounded_load(m, item, op);
    } else if (!twin_quick_load(m, item, op, r, size)) {
        twin_access_load(m, item, op);
    }
    return op + 1;
}

TWIN_INLINE const twin_op *store(twin_machine *m, twin_item *item, const twin_op *op,
                                 const twin_register *r, unsigned size, bool bounded)
{
    if (bounded) {
        twin_bounded_store(m, item, op);
    } else if (!twin_quick_store(m, item, op, r, size)) {
        twin_access_store(m, item, op);
    }
    return op + 1;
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
    case TWIN_DO_LOAD_FOR_SWAP:
        (bounded ? twin_bounded_load : twin_access_load)(m, item, op);
        return op + 1;
    case TWIN_DO_ENTER:
        item->turns[op->depth] = 0;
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
        return twin_bounded_rejoin(m, item, op);
    default:
        item->at = twin_op_index(m, op) + 1;
        item->state = op->code == TWIN_DO_BARRIER             ? TWIN_ITEM_AT_BARRIER
                      : op->code == TWIN_DO_SUB_GROUP_BARRIER ? TWIN_ITEM_AT_SUB_GROUP_BARRIER
                      : op->code == TWIN_DO_YIELD             ? TWIN_ITEM_AT_YIELD
                                                              : TWIN_ITEM_DONE;
        return NULL;
    }
}

/* NOLINTBEGIN(readability-duplicate-include): it is the body of each. */
static void run_anywhere(twin_machine *m, twin_item *item, bool bounded)
{
#include "emu/inspect/loop.inc"
}

#ifdef HAS_FUSED_LOOPS
__attribute__((target("fma,bmi2"))) static void run_checks(twin_machine *m, twin_item *item)
{
    const bool bounded = false;
#include "emu/inspect/loop.inc"
}

__attribute__((target("fma,bmi2"))) static void run_bounds(twin_machine *m, twin_item *item)
{
    const bool bounded = true;
#include "emu/inspect/loop.inc"
}
#endif
/* NOLINTEND(readability-duplicate-include) */

void twin_item_run(twin_machine *m, twin_item *item)
{
    bool bounded = m->pass == TWIN_PASS_BOUNDS;
#ifdef HAS_FUSED_LOOPS
    if (__builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        (bounded ? run_bounds : run_checks)(m, item);
        return;
    }
#endif
    run_anywhere(m, item, bounded);
}
