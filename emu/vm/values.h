/* The operations of values.def as functions, for the interpreter's loop and for batches. */
#ifndef TWIN_EMU_VM_VALUES_H
#define TWIN_EMU_VM_VALUES_H

#include "emu/vm/machine.h"

#include <math.h>

typedef const twin_register *operand;

/* An operation and its operands. */
typedef struct twin_op_inputs {
    const twin_machine *m;
    const twin_item *item; /* only a query needs it */
    const twin_op *op;
    uint32_t at; /* its index, for the poison that it makes */
    operand a, b, c;
} twin_op_inputs;

TWIN_INLINE uint64_t worse_poison(uint64_t a, uint64_t b)
{
    /* Poison is rare, and a branch keeps it out of the chain of dependent instructions. */
    if (__builtin_expect(!(a | b), 1)) {
        return 0;
    }
    __asm__("" : "+r"(a));
    return a > b ? a : b;
}

/* values.c: any pure instruction. */
twin_register twin_value_compute(const twin_op *op, uint32_t at, twin_register a, twin_register b,
                                 twin_register c);

/* Any operation of values.def. */
twin_register twin_op_value(const twin_op_inputs *t, twin_opcode code);

TWIN_INLINE twin_register compute(const twin_op_inputs *t)
{
    return twin_value_compute(t->op, t->at, *t->a, *t->b, *t->c);
}

/* The helpers that values.def is written in: results, with their operands' poison, and then
 * operands. */

TWIN_INLINE twin_register unary(uint64_t bits, operand a)
{
    return (twin_register){bits, a->poison};
}

TWIN_INLINE twin_register binary(uint64_t bits, operand a, operand b)
{
    return (twin_register){bits, worse_poison(a->poison, b->poison)};
}

TWIN_INLINE twin_register also(twin_register value, operand c)
{
    return binary(value.bits, &value, c);
}

TWIN_INLINE twin_register chosen(operand by, operand choice)
{
    return (twin_register){choice->bits, by->poison
                                             ? worse_poison(twin_poison_used(by->poison),
                                                            twin_poison_origin(choice->poison))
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

TWIN_INLINE twin_register poisoned_if(bool condition, twin_poison_kind kind,
                                      const twin_op_inputs *t, twin_register value)
{
    if (__builtin_expect(condition, 0) && !value.poison) {
        value.poison = TWIN_POISON(kind, t->at);
    }
    return value;
}

TWIN_INLINE twin_register of_int(const twin_op_inputs *t, int64_t exact, twin_register operands)
{
    return poisoned_if((uint64_t)(exact - INT32_MIN) >> 32 != 0, TWIN_POISON_OVERFLOW, t,
                       unary((uint64_t)exact & UINT32_MAX, &operands));
}

TWIN_INLINE twin_register of_signed(const twin_op_inputs *t, __int128 exact, twin_register operands)
{
    return poisoned_if(exact != twin_signed_of((uint64_t)exact, t->op->shift), TWIN_POISON_OVERFLOW,
                       t, unary((uint64_t)exact & t->op->number, &operands));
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
    return binary(twin_bits_of_f64(value), a, b);
}

TWIN_INLINE int64_t int_of(operand a)
{
    /* Unlike a cast, this stays in 64 bits when it is vectorised. */
    return (int64_t)(a->bits ^ UINT32_C(0x80000000)) + INT32_MIN;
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
    return twin_f64_of(a->bits);
}

TWIN_INLINE uint64_t query(const twin_op_inputs *t)
{
    return twin_query(t->m, t->item, t->op->inst, t->a->bits);
}

/* Of the group, in the dimension that the operand names. */
TWIN_INLINE uint64_t first_id(const twin_op_inputs *t)
{
    return t->m->first_id[t->a->bits];
}

TWIN_INLINE uint64_t local_id(const twin_op_inputs *t)
{
    return t->item->id[t->a->bits];
}

TWIN_INLINE float call_single(const twin_maths_function *function, float x, float y)
{
    float result = function->unary32 ? function->unary32(x) : function->binary32(x, y);
    return isnan(result) ? NAN : result; /* as twin_maths_call() */
}

#define VALUE(name, result)                                                                        \
    TWIN_INLINE twin_register twin_value_##name(const twin_op_inputs *t)                           \
    {                                                                                              \
        __attribute__((unused)) const twin_op *op = t->op;                                         \
        __attribute__((unused)) operand a = t->a, b = t->b, c = t->c;                              \
        __attribute__((unused)) const uint64_t mask = op->number;                                  \
        return result;                                                                             \
    }
#include "emu/vm/values.def"
#undef VALUE

/* A result as its register gets it: all but a copy is a use of the operands. */
TWIN_INLINE twin_register twin_value_given(twin_opcode code, const twin_op_inputs *t,
                                           twin_register value)
{
    if (code != TWIN_BC_MOVE && code != TWIN_BC_SELECT && __builtin_expect(value.poison != 0, 0)) {
        value.poison = twin_poison_result(t->op, value.poison, *t->a, *t->b);
    }
    return value;
}

/* What a branch compares with its `sense`. */
TWIN_INLINE bool twin_branch_test(twin_opcode code, const twin_op *op, operand a, operand b)
{
    switch (code) {
    case TWIN_BC_BRANCH_EQ:
        return a->bits == b->bits;
    case TWIN_BC_BRANCH_SLT:
        return less(op, a, b);
    case TWIN_BC_BRANCH_ULT:
        return a->bits < b->bits;
    case TWIN_BC_BRANCH_FLT32:
        return single(a) < single(b);
    default:
        return a->bits != 0;
    }
}

#endif
