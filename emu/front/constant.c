/* The evaluator of constant expressions. A place evaluates to its address. */
#include "emu/front/constant.h"

#include <string.h>

enum {
    MAX_VECTOR_BYTES = 8 * TWIN_MAX_COMPONENTS,
    SHORT_CHAIN = 16
};

static bool evaluate(twin_arena *arena, const twin_expr *expr, twin_const_value *out);

static double real_operation(twin_operator op, double x, double y)
{
    switch (op) {
    case TWIN_ADD:
        return x + y;
    case TWIN_SUB:
        return x - y;
    case TWIN_MUL:
        return x * y;
    default:
        return x / y;
    }
}

static uint64_t divide(twin_operator op, bool is_signed, uint64_t x, uint64_t y)
{
    if (!is_signed) {
        return op == TWIN_DIV ? x / y : x % y;
    }
    if (y == UINT64_MAX) {
        return op == TWIN_DIV ? 0 - x : 0;
    }
    return (uint64_t)(op == TWIN_DIV ? (int64_t)x / (int64_t)y : (int64_t)x % (int64_t)y);
}

static uint64_t integer_operation(twin_operator op, twin_scalar scalar, uint64_t x, uint64_t y)
{
    const bool is_signed = twin_scalars[scalar].is_signed;
    const uint64_t count = y & (twin_scalars[scalar].size * 8 - 1);
    switch (op) {
    case TWIN_ADD:
        return x + y;
    case TWIN_SUB:
        return x - y;
    case TWIN_MUL:
        return x * y;
    case TWIN_AND:
        return x & y;
    case TWIN_OR:
        return x | y;
    case TWIN_XOR:
        return x ^ y;
    case TWIN_SHL:
        return x << count;
    case TWIN_SHR:
        return is_signed ? (uint64_t)((int64_t)x >> count) : x >> count;
    default:
        return divide(op, is_signed, x, y);
    }
}

/* Rounding a double's result again is harmless here: it has over twice the digits of a float. */
static bool binary(twin_operator op, twin_scalar scalar, twin_number *x, twin_number y)
{
    if (twin_scalars[scalar].is_float) {
        x->real = real_operation(op, x->real, y.real);
        *x = twin_number_convert(TWIN_SCALAR_DOUBLE, scalar, *x);
        return true;
    }
    if ((op == TWIN_DIV || op == TWIN_REM) && y.bits == 0) {
        return false;
    }
    *x = twin_number_decode(scalar, integer_operation(op, scalar, x->bits, y.bits));
    return true;
}

static bool less(twin_scalar scalar, twin_number x, twin_number y)
{
    if (twin_scalars[scalar].is_float) {
        return x.real < y.real;
    }
    return twin_scalars[scalar].is_signed ? (int64_t)x.bits < (int64_t)y.bits : x.bits < y.bits;
}

static bool compare(twin_operator op, twin_scalar scalar, twin_number x, twin_number y)
{
    const bool equal = twin_scalars[scalar].is_float ? x.real == y.real : x.bits == y.bits;
    if (op == TWIN_EQ || op == TWIN_NE) {
        return equal == (op == TWIN_EQ);
    }
    const bool strictly = op == TWIN_LT || op == TWIN_LE ? less(scalar, x, y) : less(scalar, y, x);
    return strictly || (equal && (op == TWIN_LE || op == TWIN_GE));
}

static twin_number unary(twin_operator op, twin_scalar scalar, twin_number x)
{
    if (twin_scalars[scalar].is_float) {
        return (twin_number){.real = -x.real};
    }
    return twin_number_decode(scalar, op == TWIN_NEGATE ? 0 - x.bits : ~x.bits);
}

/* One component of an operation that treats them all alike. */
static bool component(const twin_expr *expr, twin_number *x, twin_number y)
{
    const twin_scalar from = expr->a->type->scalar, to = expr->type->scalar;
    switch (expr->kind) {
    case TWIN_EXPR_CONVERT:
        *x = twin_number_convert(from, to, *x);
        return true;
    case TWIN_EXPR_MASK:
        x->bits = 0 - x->bits;
        return true;
    case TWIN_EXPR_UNARY:
        *x = unary(expr->op, to, *x);
        return true;
    case TWIN_EXPR_BINARY:
        return binary(expr->op, to, x, y);
    case TWIN_EXPR_COMPARE:
        x->bits = compare(expr->op, from, *x, y);
        return true;
    case TWIN_EXPR_NOT:
        x->bits = !x->bits;
        return true;
    case TWIN_EXPR_AND:
        x->bits &= y.bits;
        return true;
    case TWIN_EXPR_OR:
        x->bits |= y.bits;
        return true;
    default:
        return false;
    }
}

static bool each_component(twin_arena *arena, const twin_expr *expr, twin_const_value *value)
{
    twin_const_value other = {0};
    if (value->base || (expr->b && (!evaluate(arena, expr->b, &other) || other.base))) {
        return false;
    }
    for (size_t i = 0; i < expr->type->count; i++) {
        if (!component(expr, &value->components[i], other.components[i])) {
            return false;
        }
    }
    return true;
}

static void bitcast(const twin_type *from, const twin_type *to, twin_const_value *value)
{
    uint8_t bytes[MAX_VECTOR_BYTES] = {0};
    size_t size = twin_scalars[from->scalar].size;
    for (size_t i = 0; i < from->count * size; i++) {
        const uint64_t bits = twin_number_encode(from->scalar, value->components[i / size]);
        bytes[i] = (uint8_t)(bits >> i % size * 8);
    }
    size = twin_scalars[to->scalar].size;
    for (size_t i = 0; i < to->count; i++) {
        uint64_t bits = 0;
        for (size_t j = 0; j < size; j++) {
            bits |= (uint64_t)bytes[i * size + j] << j * 8;
        }
        value->components[i] = twin_number_decode(to->scalar, bits);
    }
}

static void swizzle(const twin_expr *expr, twin_const_value *value)
{
    const twin_const_value whole = *value;
    for (size_t i = 0; i < expr->type->count; i++) {
        value->components[i] = whole.components[expr->components[i]];
    }
}

static bool pointer_operation(twin_arena *arena, const twin_expr *expr, twin_const_value *value)
{
    const uint64_t size = twin_type_size(expr->a->type->base);
    twin_const_value other;
    if (!evaluate(arena, expr->b, &other)) {
        return false;
    }
    uint64_t *bits = &value->components[0].bits;
    if (expr->kind == TWIN_EXPR_PTR_ADD) {
        const uint64_t bytes = other.components[0].bits * size;
        *bits += expr->op == TWIN_ADD ? bytes : 0 - bytes;
        return true;
    }
    if (other.base != value->base || size == 0) {
        return false;
    }
    value->base = NULL;
    *bits = divide(TWIN_DIV, true, *bits - other.components[0].bits, size);
    value->components[0] = twin_number_decode(expr->type->scalar, *bits);
    return true;
}

static bool choose_components(twin_arena *arena, const twin_expr *expr, twin_const_value *mask)
{
    twin_const_value yes, no;
    if (!evaluate(arena, expr->b, &yes) || !evaluate(arena, expr->c, &no)) {
        return false;
    }
    for (size_t i = 0; i < expr->type->count; i++) {
        mask->components[i] = mask->components[i].bits ? yes.components[i] : no.components[i];
    }
    return true;
}

static bool convert(twin_arena *arena, const twin_expr *expr, twin_const_value *value)
{
    if (value->base && expr->type->kind == TWIN_TYPE_SCALAR &&
        expr->type->scalar == TWIN_SCALAR_BOOL) {
        *value = (twin_const_value){.components = {{.bits = 1}}};
        return true;
    }
    if (expr->type->kind == TWIN_TYPE_POINTER && expr->a->type->kind == TWIN_TYPE_POINTER) {
        return true;
    }
    return each_component(arena, expr, value);
}

/* Turns `value`, that of expr->a, into that of expr. */
static bool apply(twin_arena *arena, const twin_expr *expr, twin_const_value *value)
{
    switch (expr->kind) {
    case TWIN_EXPR_DEREF:
    case TWIN_EXPR_ADDRESS:
        return true;
    case TWIN_EXPR_MEMBER:
        value->components[0].bits += expr->member->offset;
        return expr->is_lvalue;
    case TWIN_EXPR_SWIZZLE:
        swizzle(expr, value);
        return !expr->is_lvalue;
    case TWIN_EXPR_SPLAT:
        for (size_t i = 1; i < expr->type->count; i++) {
            value->components[i] = value->components[0];
        }
        return true;
    case TWIN_EXPR_BITCAST:
        bitcast(expr->a->type, expr->type, value);
        return true;
    case TWIN_EXPR_CONVERT:
        return convert(arena, expr, value);
    case TWIN_EXPR_PTR_ADD:
    case TWIN_EXPR_PTR_DIFF:
        return pointer_operation(arena, expr, value);
    case TWIN_EXPR_CHOOSE:
        return choose_components(arena, expr, value);
    case TWIN_EXPR_AND:
    case TWIN_EXPR_OR:
        if (expr->type->count == 1 && value->components[0].bits == (expr->kind == TWIN_EXPR_OR)) {
            return true;
        }
        return each_component(arena, expr, value);
    default:
        return each_component(arena, expr, value);
    }
}

/* A LOAD is `never_constant` unless it is of a variable with a known value, or of components of
 * one. */
static void load(const twin_expr *place, twin_const_value *out)
{
    if (place->kind == TWIN_EXPR_SWIZZLE) {
        *out = *place->a->var->value;
        swizzle(place, out);
    } else {
        *out = *place->var->value;
    }
}

static bool gather(twin_arena *arena, const twin_expr *expr, twin_const_value *out)
{
    size_t filled = 0;
    for (size_t i = 0; i < expr->arg_count; i++) {
        twin_const_value part;
        if (!evaluate(arena, expr->args[i], &part)) {
            return false;
        }
        if (expr->kind == TWIN_EXPR_SEQUENCE) {
            *out = part;
            continue;
        }
        for (size_t j = 0; j < expr->args[i]->type->count; j++) {
            out->components[filled++] = part.components[j];
        }
    }
    return true;
}

static bool is_leaf(const twin_expr *expr)
{
    return !expr->a || expr->kind == TWIN_EXPR_LOAD || expr->never_constant;
}

static bool leaf(twin_arena *arena, const twin_expr *expr, twin_const_value *out)
{
    *out = (twin_const_value){0};
    if (expr->never_constant) {
        return false;
    }
    switch (expr->kind) {
    case TWIN_EXPR_CONST:
        out->components[0] = expr->value;
        return true;
    case TWIN_EXPR_VAR:
    case TWIN_EXPR_LITERAL:
        out->base = expr->var;
        return true;
    case TWIN_EXPR_LOAD:
        load(expr->a, out);
        return true;
    case TWIN_EXPR_VECTOR:
    case TWIN_EXPR_SEQUENCE:
        return gather(arena, expr, out);
    default:
        return false;
    }
}

/* Chains run down the first operand, or down the branch of a choice, and can be far longer than
 * the stack would take. So the nodes that wait for their first operand are kept in a list. */
static bool evaluate(twin_arena *arena, const twin_expr *expr, twin_const_value *out)
{
    const twin_expr *short_list[SHORT_CHAIN];
    const twin_expr **waiting = short_list;
    size_t count = 0, room = SHORT_CHAIN;
    do {
        for (; !is_leaf(expr); expr = expr->a) {
            if (count == room) {
                room *= 2;
                const twin_expr **larger = TWIN_NEW_ARRAY(arena, const twin_expr *, room);
                waiting = memcpy((void *)larger, (void *)waiting, count * sizeof(void *));
            }
            waiting[count++] = expr;
        }
        if (!leaf(arena, expr, out)) {
            return false;
        }
        expr = NULL;
        while (count > 0 && !expr) {
            const twin_expr *next = waiting[--count];
            if (next->kind == TWIN_EXPR_CHOOSE && next->a->type->count == 1) {
                expr = out->components[0].bits ? next->b : next->c;
            } else if (!apply(arena, next, out)) {
                return false;
            }
        }
    } while (expr);
    return true;
}

bool twin_constant_evaluate(twin_arena *arena, const twin_expr *expr, twin_const_value *out)
{
    return !expr->is_lvalue && !twin_type_is_aggregate(expr->type) && evaluate(arena, expr, out);
}
