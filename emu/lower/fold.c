/* Constant expressions.
 *
 * Which floating ones are folded shows in the results: a folded product is rounded before it is
 * added, and any other may be fused. So exactly those are folded that Clang's code generator folds.
 */
#include "emu/front/constant.h"
#include "emu/lower/state.h"

#include <math.h>

/* Finding that a tree is not constant can take a walk of all of it, so taller trees are folded in
 * pieces. */
enum {
    TALLEST_FOLDED = 128
};

static bool is_variable(const twin_expr *expr)
{
    return expr->kind == TWIN_EXPR_LOAD && expr->a->kind == TWIN_EXPR_VAR;
}

/* Clang takes the value of a `const` variable, but loads one that is only in constant memory. */
static bool is_made_of_constants(const twin_expr *expr)
{
    if (!expr || expr->kind == TWIN_EXPR_CONST) {
        return true;
    }
    if (expr->kind == TWIN_EXPR_LOAD) {
        return is_variable(expr) && (expr->a->var->type->qualifiers & TWIN_CONST);
    }
    for (size_t i = 0; i < expr->arg_count; i++) {
        if (!is_made_of_constants(expr->args[i])) {
            return false;
        }
    }
    return is_made_of_constants(expr->a) && is_made_of_constants(expr->b) &&
           is_made_of_constants(expr->c);
}

static bool is_in_range(twin_scalar to, double real)
{
    const twin_scalar_info *info = &twin_scalars[to];
    const double end = ldexp(1, 8 * (int)info->size - info->is_signed);
    return real < end && trunc(real) >= (info->is_signed ? -end : 0);
}

/* Whether it converts a number to an integer type that cannot hold it. Devices give anything for
 * that, so it is left for the checks to see. */
static bool converts_out_of_range(twin_lowering *f, const twin_expr *expr)
{
    if (!expr) {
        return false;
    }
    twin_const_value operand;
    if (expr->kind == TWIN_EXPR_CONVERT && twin_type_is_integer(expr->type) &&
        expr->type->scalar != TWIN_SCALAR_BOOL && twin_type_is_float(expr->a->type) &&
        twin_constant_evaluate(f->b.arena, expr->a, &operand) &&
        !is_in_range(expr->type->scalar, operand.components[0].real)) {
        return true;
    }
    for (size_t i = 0; i < expr->arg_count; i++) {
        if (converts_out_of_range(f, expr->args[i])) {
            return true;
        }
    }
    return converts_out_of_range(f, expr->a) || converts_out_of_range(f, expr->b) ||
           converts_out_of_range(f, expr->c);
}

static bool evaluate(twin_lowering *f, const twin_expr *expr, twin_const_value *out)
{
    const twin_type *type = expr->type;
    if (expr->never_constant || expr->height > TALLEST_FOLDED ||
        !(twin_type_is_arithmetic(type) || type->kind == TWIN_TYPE_SAMPLER)) {
        return false;
    }
    if (twin_type_is_float(type) && !is_variable(expr) && !is_made_of_constants(expr)) {
        return false;
    }
    return twin_constant_evaluate(f->b.arena, expr, out) && !out->base &&
           !converts_out_of_range(f, expr);
}

bool twin_lower_fold(twin_lowering *f, const twin_expr *expr, twin_value *out)
{
    const twin_type *type = expr->type;
    twin_const_value constant = {0};
    if (expr->kind == TWIN_EXPR_CONST) {
        constant.components[0] = expr->value;
    } else if (!evaluate(f, expr, &constant)) {
        return false;
    }
    *out = twin_value_new(f, twin_lower_width(type));
    for (unsigned i = 0; i < out->count; i++) {
        uint64_t bits = twin_number_encode(type->scalar, constant.components[i]);
        out->parts[i] = twin_ir_const(&f->b, twin_lower_type(type), bits);
    }
    return true;
}

bool twin_lower_fold_condition(twin_lowering *f, const twin_expr *expr, bool *out)
{
    twin_const_value constant;
    if (!evaluate(f, expr, &constant)) {
        return false;
    }
    *out = constant.components[0].bits != 0;
    return true;
}
