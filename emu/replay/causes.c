/* Names the cause of a wrong value: computes the operations behind it again, in each of the ways in
 * which compilers go wrong, until one gives the device's bits. */
#include "emu/replay/follower.h"

#include <limits.h>
#include <math.h>

enum {
    MOST_OPERATIONS = 512, /* behind one value */
    MOST_NARROWED = 64,    /* of those, each of which is tried alone */
    MOST_STORE_AGE = 256,  /* of the operations, for a load to be traced to it */
    MOST_TERMS = 6,
    MOST_GROUPINGS = 2700 /* ways to join those two at a time */
};

void twin_history_add(twin_history *history, const twin_op *op, const twin_register *regs,
                      uint64_t result)
{
    const uint32_t operands[] = {op->a, op->b, op->c};
    twin_past_op *past = &history->ops[++history->count % TWIN_HISTORY_LENGTH];
    bool is_copy = op->code == TWIN_BC_MOVE;
    *past = (twin_past_op){is_copy ? NULL : op->inst, .result = result};
    past->is_leaf = !is_copy && (op->code >= TWIN_BC_LOAD || twin_opcode_is_query(op->code) ||
                                 !op->inst->arg_count || op->inst->type == TWIN_IR_PTR);
    for (size_t i = 0; i < TWIN_COUNT(operands); i++) {
        past->args[i] = regs[operands[i]].bits;
        past->from[i] = history->last_write[operands[i]];
    }
    history->last_write[op->d] = history->count;
}

void twin_history_store(twin_history *history, const twin_op *op, const twin_register *regs)
{
    history->ops[++history->count % TWIN_HISTORY_LENGTH] =
        (twin_past_op){.address = regs[op->a].bits,
                       .result = regs[op->b].bits,
                       .from = {history->last_write[op->b]}};
}

void twin_history_load(twin_history *history, const twin_op *op, uint64_t address, uint64_t result,
                       bool is_record)
{
    uint64_t store = history->count;
    while (store && history->ops[store % TWIN_HISTORY_LENGTH].address != address) {
        store = history->count - store + 1 < MOST_STORE_AGE ? store - 1 : 0;
    }
    history->ops[++history->count % TWIN_HISTORY_LENGTH] =
        (twin_past_op){.is_record = is_record, .result = result, .from = {store}};
    history->last_write[op->d] = history->count;
}

/* One way of computing a value. */
typedef struct variant {
    const twin_history *history;
    twin_departure_cause cause;
    bool crosses; /* it regroups across statements */

    /* The operand that is fused; the grouping; or the operation that is narrowed, with 0 for all.
     */
    unsigned choice;
    unsigned visited, named; /* operations so far, and those of them that the source shows */
    bool is_in_builtin;
} variant;

/* An operand: its bits, and the operation that computed them, where that is known. */
typedef struct operand {
    uint64_t bits;
    const twin_past_op *op;
} operand;

/* Looks through copies and, with `crosses`, into earlier statements. */
static operand find(const twin_history *history, uint64_t number, uint64_t bits, bool crosses)
{
    while (number && history->count - number < TWIN_HISTORY_LENGTH) {
        const twin_past_op *op = &history->ops[number % TWIN_HISTORY_LENGTH];
        if (op->is_leaf || op->result != bits || (op->is_record && !crosses)) {
            break;
        }
        if (op->inst && !twin_ir_op_is(op->inst->op, TWIN_OP_ANNOTATION)) {
            return (operand){bits, op};
        }
        number = op->from[0];
    }
    return (operand){bits, NULL};
}

static operand operand_of(const twin_history *history, const twin_past_op *op, unsigned index,
                          bool crosses)
{
    return find(history, op->from[index], op->args[index], crosses);
}

static uint64_t narrowed(twin_departure_cause cause, twin_ir_type type, uint64_t bits,
                         bool is_signed)
{
    if (type == TWIN_IR_I64 && cause == TWIN_CAUSE_32_BITS) {
        return is_signed ? (uint64_t)twin_signed_of(bits, 32) : (uint32_t)bits;
    }
    if (!twin_ir_type_is_float(type)) {
        return bits;
    }
    double value = twin_float_of(type, bits);
    if (cause == TWIN_CAUSE_FLUSHED) {
        value = fabs(value) < twin_float_least_normal(type) ? copysign(0, value) : value;
    } else {
        twin_ir_type narrow = cause == TWIN_CAUSE_32_BITS ? TWIN_IR_F32 : TWIN_IR_F16;
        value = twin_float_of(narrow, twin_bits_of_float(narrow, value));
    }
    return twin_bits_of_float(type, value);
}

static uint64_t evaluate(variant *v, twin_ir_type type, operand x, bool is_signed);

/* A sum with one of its terms left unrounded, if that is a product. */
static bool fuse(variant *v, const twin_past_op *sum, const uint64_t args[3], uint64_t *out)
{
    twin_ir_op op = sum->inst->op;
    twin_ir_type type = sum->inst->type;
    for (unsigned tried = 0; tried < 2 && (op == TWIN_IR_FADD || op == TWIN_IR_FSUB); tried++) {
        unsigned side = tried ^ v->choice;
        const twin_past_op *product = operand_of(v->history, sum, side, true).op;
        if (product && product->inst->op == TWIN_IR_FMUL &&
            (product->inst->flags & TWIN_IR_UNFUSED)) {
            uint64_t sign = op == TWIN_IR_FSUB ? twin_bits_of_float(type, -0.0) : 0;
            uint64_t fused[3] = {[2] = args[!side] ^ (side ? 0 : sign)};
            for (unsigned i = 0; i < 2; i++) {
                fused[i] = evaluate(v, type, operand_of(v->history, product, i, false), false);
            }
            fused[0] ^= side ? sign : 0;
            twin_ir_inst fma = *sum->inst;
            fma.op = TWIN_IR_FMA;
            *out = twin_compute(&fma, fused);
            return true;
        }
    }
    return false;
}

/* The terms of a sum, or the factors of a product, and the operations that join them. */
typedef struct terms {
    operand items[MOST_TERMS];
    bool negated[MOST_TERMS];
    const twin_ir_inst *joins[MOST_TERMS];
    unsigned count, join_count;
} terms;

/* An operation that comes up again is that of an earlier iteration, which is regrouped by itself.
 */
static bool joins(const variant *v, const terms *t, operand x)
{
    twin_ir_op op = x.op->inst->op;
    bool is_join = v->cause == TWIN_CAUSE_REGROUPED_PRODUCT
                       ? op == TWIN_IR_FMUL
                       : op == TWIN_IR_FADD || op == TWIN_IR_FSUB || op == TWIN_IR_FMULADD;
    for (unsigned i = 0; is_join && i < t->join_count; i++) {
        is_join = t->joins[i] != x.op->inst;
    }
    return is_join && t->join_count + 1 < MOST_TERMS;
}

/* The right operand comes first, as a chain leads to the left, and so into earlier statements. */
static void list_terms(const variant *v, terms *t, operand x, bool is_negated)
{
    if (!x.op || !joins(v, t, x)) {
        t->items[t->count] = x;
        t->negated[t->count++] = is_negated;
        return;
    }
    const twin_ir_inst *inst = t->joins[t->join_count++] = x.op->inst;
    operand right = operand_of(v->history, x.op, 1, v->crosses);
    if (inst->op == TWIN_IR_FMULADD) {
        double product =
            twin_float_of(inst->type, x.op->args[0]) * twin_float_of(inst->type, right.bits);
        right = (operand){twin_bits_of_float(inst->type, product), NULL};
    }
    list_terms(v, t, right, is_negated != (inst->op == TWIN_IR_FSUB));
    list_terms(v, t, operand_of(v->history, x.op, inst->op == TWIN_IR_FMULADD ? 2 : 0, v->crosses),
               is_negated);
}

/* Each digit of the choice picks the next two terms to join. */
static uint64_t regroup(variant *v, twin_ir_type type, const terms *t)
{
    double values[MOST_TERMS] = {0};
    for (unsigned i = 0; i < t->count; i++) {
        values[i] = twin_float_of(type, evaluate(v, type, t->items[i], false));
        values[i] = t->negated[i] ? -values[i] : values[i];
    }
    unsigned choice = v->choice;
    for (unsigned left = t->count; left > 1; left--) {
        unsigned pairs = left * (left - 1) / 2, low = choice % pairs, high = 1;
        for (; low >= high; high++) {
            low -= high;
        }
        double both = v->cause == TWIN_CAUSE_REGROUPED_PRODUCT ? values[low] * values[high]
                                                               : values[low] + values[high];
        values[low] = twin_float_of(type, twin_bits_of_float(type, both));
        values[high] = values[left - 1];
        choice /= pairs;
    }
    return twin_bits_of_float(type, values[0]);
}

static uint64_t compute(variant *v, operand x, bool is_signed)
{
    const twin_ir_inst *inst = x.op->inst;
    terms t = {.count = 0};
    if (v->cause == TWIN_CAUSE_REGROUPED_SUM || v->cause == TWIN_CAUSE_REGROUPED_PRODUCT) {
        list_terms(v, &t, x, false);
    }
    if (t.count > 2) {
        return regroup(v, inst->type, &t);
    }
    uint64_t args[3] = {0};
    for (uint32_t i = 0; i < inst->arg_count && i < TWIN_COUNT(args); i++) {
        args[i] =
            evaluate(v, inst->args[i]->type, operand_of(v->history, x.op, i, false), is_signed);
    }
    if (inst->op == TWIN_IR_SELECT) {
        return args[args[0] ? 1 : 2];
    }
    if ((v->cause == TWIN_CAUSE_FUSED && fuse(v, x.op, args, &x.bits)) ||
        memcmp(args, x.op->args, inst->arg_count * sizeof *args) == 0) {
        return x.bits;
    }
    return twin_compute(inst, args);
}

static uint64_t evaluate(variant *v, twin_ir_type type, operand x, bool is_signed)
{
    /* A device's built-in is another algorithm than the twin's, so its inside says nothing. */
    bool is_called = v->is_in_builtin;
    v->is_in_builtin = x.op && (x.op->inst->flags & TWIN_IR_BUILTIN);
    bool is_inside = is_called && v->is_in_builtin;
    unsigned number = is_inside ? UINT_MAX : ++v->named;
    if (x.op && ++v->visited <= MOST_OPERATIONS) {
        is_signed |= (x.op->inst->flags & TWIN_IR_SIGNED) != 0;
        x.bits = compute(v, x, is_signed);
    }
    v->is_in_builtin = is_called;
    bool narrows =
        v->cause >= TWIN_CAUSE_32_BITS && !is_inside && (!v->choice || v->choice == number);
    return narrows ? narrowed(v->cause, type, x.bits, is_signed) : x.bits;
}

twin_departure_cause twin_history_explain(const twin_history *history, twin_ir_type type,
                                          uint64_t own, uint64_t actual)
{
    static const struct {
        twin_departure_cause cause;
        bool crosses;
        unsigned choices;
    } variants[] = {{TWIN_CAUSE_FUSED, false, 2},
                    {TWIN_CAUSE_FLUSHED, false, 1},
                    {TWIN_CAUSE_32_BITS, false, MOST_NARROWED},
                    {TWIN_CAUSE_16_BITS, false, MOST_NARROWED},
                    {TWIN_CAUSE_REGROUPED_SUM, false, MOST_GROUPINGS},
                    {TWIN_CAUSE_REGROUPED_PRODUCT, false, MOST_GROUPINGS},
                    {TWIN_CAUSE_REGROUPED_SUM, true, MOST_GROUPINGS},
                    {TWIN_CAUSE_REGROUPED_PRODUCT, true, MOST_GROUPINGS}};
    operand value = find(history, history->count, own, false);

    /* Too many faults give a zero, a one or an infinity for a lack of range to be the likely one.
     */
    bool is_common =
        twin_ir_type_is_float(type) ? !isnormal(twin_float_of(type, actual)) : actual <= 1;
    for (size_t i = 0; i < TWIN_COUNT(variants); i++) {
        bool narrows =
            variants[i].cause == TWIN_CAUSE_32_BITS || variants[i].cause == TWIN_CAUSE_16_BITS;
        for (unsigned choice = 0; choice < variants[i].choices && !(narrows && is_common);
             choice++) {
            variant v = {history, variants[i].cause, variants[i].crosses, .choice = choice};
            if (evaluate(&v, type, value, false) == actual) {
                return v.cause;
            }
        }
    }
    return TWIN_CAUSE_UNKNOWN;
}
