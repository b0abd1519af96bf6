/* The operations on abstract values. One that is not listed here gives any value, unless all of its
 * operands are exact. */
#include "emu/sanitize/abstract.h"

#include "emu/vm/values.h"

/* The value with its interval filled in, for a width of 64 less `shift`. */
static twin_abstract at_width(twin_abstract value, unsigned shift)
{
    if (twin_abstract_is_exact(&value)) {
        value.low = value.high = twin_signed_of(value.bits, shift);
    } else if (value.shift != shift) {
        value.low = INT64_MIN >> shift;
        value.high = INT64_MAX >> shift;
    }
    value.shift = shift;
    return value;
}

static twin_abstract make(uint64_t bits, uint64_t known, __int128 low, __int128 high,
                          unsigned shift)
{
    twin_abstract value = twin_abstract_any(shift);
    uint64_t mask = UINT64_MAX >> shift;
    if ((known & mask) == mask) {
        return twin_abstract_exact(bits & mask, shift);
    }
    value.known = known;
    value.bits = bits & known;
    if (low <= high && low >= value.low && high <= value.high) {
        value.low = (int64_t)low;
        value.high = (int64_t)high;
    }
    return value;
}

/* The mask of the bits below the lowest one that is set. */
static uint64_t below_lowest(uint64_t bits)
{
    return ~bits & (bits - 1);
}

bool twin_abstract_join(twin_abstract *into, const twin_abstract *other, bool widens)
{
    unsigned shift = into->shift > other->shift ? into->shift : other->shift;
    twin_abstract a = at_width(*into, shift);
    twin_abstract b = at_width(*other, shift);
    uint64_t known = a.known & b.known & below_lowest(a.bits ^ b.bits);
    bool grew = known != a.known || b.low < a.low || b.high > a.high ||
                (!twin_abstract_is_exact(into) && into->shift != shift);
    *into = (twin_abstract){a.bits & known, known,
                            b.low >= a.low ? a.low
                            : widens       ? INT64_MIN >> shift
                                           : b.low,
                            b.high <= a.high ? a.high
                            : widens         ? INT64_MAX >> shift
                                             : b.high,
                            shift};
    return grew;
}

typedef struct ends {
    __int128 low, high;
} ends;

static ends ends_of(twin_abstract value, unsigned shift, bool is_signed)
{
    uint64_t mask = UINT64_MAX >> shift;
    value = at_width(value, shift);
    if (is_signed) {
        return (ends){value.low, value.high};
    }
    return value.low < 0 && value.high >= 0
               ? (ends){0, mask}
               : (ends){(uint64_t)value.low & mask, (uint64_t)value.high & mask};
}

static twin_abstract truth(bool surely, bool surely_not)
{
    return surely || surely_not ? twin_abstract_exact(surely, 0) : twin_abstract_any(0);
}

static twin_abstract negation(twin_abstract test)
{
    test.bits ^= twin_abstract_is_exact(&test);
    return test;
}

static twin_abstract is_less(twin_abstract a, twin_abstract b, unsigned shift, bool is_signed)
{
    ends x = ends_of(a, shift, is_signed);
    ends y = ends_of(b, shift, is_signed);
    return truth(x.high < y.low, x.low >= y.high);
}

static twin_abstract is_equal(twin_abstract a, twin_abstract b, unsigned shift)
{
    ends x = ends_of(a, shift, true);
    ends y = ends_of(b, shift, true);
    return truth(false,
                 ((a.bits ^ b.bits) & a.known & b.known) || x.high < y.low || y.high < x.low);
}

twin_abstract twin_abstract_test(const twin_op *op, const twin_abstract *regs)
{
    twin_abstract a = regs[op->a];
    twin_abstract b = regs[op->b];
    if (twin_abstract_is_exact(&a) && twin_abstract_is_exact(&b)) {
        return twin_abstract_exact(twin_branch_test(op->code, op, &(twin_register){a.bits, 0},
                                                    &(twin_register){b.bits, 0}),
                                   0);
    }
    if (op->code == TWIN_BC_BRANCH_SLT || op->code == TWIN_BC_BRANCH_ULT) {
        return is_less(a, b, op->shift, op->code == TWIN_BC_BRANCH_SLT);
    }
    return op->code == TWIN_BC_BRANCH_EQ ? is_equal(a, b, op->shift) : twin_abstract_any(0);
}

static twin_abstract sum(const twin_ir_inst *inst, twin_abstract a, twin_abstract b, unsigned shift)
{
    ends x = ends_of(a, shift, true);
    ends y = ends_of(b, shift, true);
    bool adds = inst->op == TWIN_IR_ADD;
    ends r = adds ? (ends){x.low + y.low, x.high + y.high} : (ends){x.low - y.high, x.high - y.low};
    if (inst->flags & TWIN_IR_SIGNED) {
        r.low = r.low < INT64_MIN >> shift ? INT64_MIN >> shift : r.low;
        r.high = r.high > INT64_MAX >> shift ? INT64_MAX >> shift : r.high;
    }
    return make(adds ? a.bits + b.bits : a.bits - b.bits, a.known & b.known, r.low, r.high, shift);
}

/* Of integers, where `b` is the exact operand if there is one and the operation commutes. `shift`
 * is the result's. */
static twin_abstract arithmetic(const twin_op *op, twin_abstract a, twin_abstract b, unsigned shift)
{
    uint64_t known = a.known & b.known;
    bool by_exact = twin_abstract_is_exact(&b);
    ends x = ends_of(a, op->shift, op->inst->op != TWIN_IR_ZEXT);
    switch (op->inst->op) {
    case TWIN_IR_ADD:
    case TWIN_IR_SUB:
        return sum(op->inst, a, b, shift);
    case TWIN_IR_MUL:
        known = by_exact ? known * (b.bits & -b.bits) | below_lowest(b.bits) : known;
        return make(a.bits * b.bits, known, 1, 0, shift);
    case TWIN_IR_SHL:
        known = by_exact ? ~(~a.known << places(op, b.bits)) : 0;
        return make(a.bits << places(op, b.bits), known, 1, 0, shift);
    case TWIN_IR_AND:
        known = by_exact ? below_lowest(b.bits & ~a.known) : known;
        return make(a.bits & b.bits, known, 0, ends_of(b, shift, false).high, shift);
    case TWIN_IR_OR:
        known = by_exact ? below_lowest(~b.bits & ~a.known & op->number) : known;
        return make(a.bits | b.bits, known, 1, 0, shift);
    case TWIN_IR_XOR:
        return make(a.bits ^ b.bits, known, 1, 0, shift);
    case TWIN_IR_UREM:
        return make(a.bits, by_exact && b.bits ? known & below_lowest(b.bits) : 0, 0,
                    by_exact ? (__int128)b.bits - 1 : -1, shift);
    case TWIN_IR_TRUNC:
    case TWIN_IR_ZEXT:
    case TWIN_IR_SEXT:
        return make(a.bits, a.known, x.low, x.high, shift);
    case TWIN_IR_EQ:
        return is_equal(a, b, op->shift);
    case TWIN_IR_NE:
        return negation(is_equal(a, b, op->shift));
    case TWIN_IR_SLT:
    case TWIN_IR_ULT:
        return is_less(a, b, op->shift, op->inst->op == TWIN_IR_SLT);
    case TWIN_IR_SLE:
    case TWIN_IR_ULE:
        return negation(is_less(b, a, op->shift, op->inst->op == TWIN_IR_SLE));
    default:
        return twin_abstract_any(shift);
    }
}

twin_abstract twin_abstract_value(const twin_machine *m, const twin_item *item, const twin_op *op,
                                  const twin_abstract *regs)
{
    twin_abstract a = regs[op->a];
    twin_abstract b = regs[op->b];
    twin_abstract c = regs[op->c];
    if (op->code == TWIN_BC_MOVE) {
        return a;
    }
    unsigned shift = twin_type_shift(op->inst->type);
    if ((a.known & b.known & c.known) == UINT64_MAX) {
        twin_register r[] = {{a.bits, 0}, {b.bits, 0}, {c.bits, 0}};
        const twin_op_inputs terms = {m, item, op, 0, &r[0], &r[1], &r[2]};
        return twin_abstract_exact(twin_op_value(&terms, op->code).bits, shift);
    }
    if (op->code == TWIN_BC_SELECT && twin_abstract_is_exact(&a)) {
        return a.bits ? b : c;
    }
    if (op->code == TWIN_BC_SELECT) {
        twin_abstract_join(&b, &c, false);
        return b;
    }
    bool swaps = twin_ir_op_is(op->inst->op, TWIN_OP_COMMUTES) && twin_abstract_is_exact(&a);
    return swaps ? arithmetic(op, b, a, shift) : arithmetic(op, a, b, shift);
}
