/* Conversions, implicit and by casts (OpenCL C 1.2, 6.2). */
#include "emu/front/parser/parser.h"

static bool is_bool(const twin_type *type)
{
    return twin_type_is_arithmetic(type) && type->scalar == TWIN_SCALAR_BOOL;
}

bool twin_space_holds(twin_space outer, twin_space inner)
{
    return outer == inner || (outer == TWIN_SPACE_GENERIC && inner != TWIN_SPACE_CONSTANT);
}

/* C99 6.3.2.1: an array gives its address, and any other lvalue what it holds. */
twin_expr *twin_convert_value(twin_parser *p, twin_expr *expr)
{
    const twin_type *type = expr->type;
    if (type->kind == TWIN_TYPE_ARRAY) {
        return twin_expr_unary(p, TWIN_EXPR_ADDRESS, twin_type_pointer(p->types, type->base),
                               expr->at, expr);
    }
    if (type->kind == TWIN_TYPE_ATOMIC) {
        twin_parser_error(p, expr->at, "an atomic variable is read with atomic_load()");
    }
    if (!expr->is_lvalue) {
        return expr;
    }
    if (type->kind == TWIN_TYPE_VOID) {
        return twin_convert(p, expr->a, p->types->void_type);
    }
    twin_require_complete(p, type, expr->at);
    twin_require_half(p, type, expr->at);
    return twin_expr_unary(p, TWIN_EXPR_LOAD, twin_type_unqualified(p->types, type), expr->at,
                           expr);
}

twin_expr *twin_convert(twin_parser *p, twin_expr *value, const twin_type *type)
{
    if (twin_type_same(value->type, type)) {
        return value;
    }
    if (type->kind == TWIN_TYPE_VECTOR && value->type->kind == TWIN_TYPE_SCALAR) {
        value = twin_convert(p, value, twin_type_scalar(p->types, type->scalar));
        return twin_expr_unary(p, TWIN_EXPR_SPLAT, type, value->at, value);
    }
    return twin_expr_unary(p, TWIN_EXPR_CONVERT, type, value->at, value);
}

twin_expr *twin_convert_promote(twin_parser *p, twin_expr *value)
{
    if (twin_type_is_scalar_integer(value->type) && value->type->scalar < TWIN_SCALAR_INT) {
        return twin_convert(p, value, twin_type_scalar(p->types, TWIN_SCALAR_INT));
    }
    return value;
}

twin_expr *twin_convert_truth(twin_parser *p, twin_expr *value)
{
    const twin_type *type = value->type;
    if (!twin_type_is_arithmetic(type) && type->kind != TWIN_TYPE_POINTER) {
        twin_parser_error(p, value->at, "`%s` is neither true nor false",
                          twin_parser_spell(p, type));
    }
    /* A comparison's int or mask is unwrapped to the bool that it was made from. */
    if ((value->kind == TWIN_EXPR_CONVERT || value->kind == TWIN_EXPR_MASK) &&
        is_bool(value->a->type)) {
        return value->a;
    }
    return twin_convert(p, value, twin_type_vector(p->types, TWIN_SCALAR_BOOL, type->count));
}

twin_expr *twin_convert_condition(twin_parser *p, twin_expr *expr)
{
    twin_expr *value = twin_convert_value(p, expr);
    if (value->type->kind == TWIN_TYPE_VECTOR) {
        twin_parser_error(p, value->at,
                          "a condition must be a scalar, not `%s`; use any() or all()",
                          twin_parser_spell(p, value->type));
    }
    return twin_convert_truth(p, value);
}

static bool is_zero(twin_parser *p, const twin_expr *value)
{
    uint64_t bits;
    return twin_expr_known_integer(p, value, &bits) && bits == 0;
}

/* C99 6.3.2.3: a constant 0, or that cast to a `void *` that names no address space. */
bool twin_convert_is_null(twin_parser *p, const twin_expr *value)
{
    if (value->kind == TWIN_EXPR_CONVERT && value->type->kind == TWIN_TYPE_POINTER) {
        const twin_type *base = value->type->base;
        return base->kind == TWIN_TYPE_VOID && !base->qualifiers &&
               base->space == (p->has_generic ? TWIN_SPACE_GENERIC : TWIN_SPACE_PRIVATE) &&
               is_zero(p, value->a);
    }
    return is_zero(p, value);
}

/* Whether an integer constant may stand for this sampler, event or opaque type. */
bool twin_convert_is_handle(twin_parser *p, const twin_expr *value, const twin_type *type)
{
    uint64_t bits;
    if (type->kind == TWIN_TYPE_SAMPLER) {
        return twin_expr_known_integer(p, value, &bits);
    }
    return (type->kind == TWIN_TYPE_EVENT || type->kind == TWIN_TYPE_OPAQUE) &&
           twin_convert_is_null(p, value);
}

static void warn(twin_parser *p, const twin_expr *value, const twin_type *type, const char *what)
{
    twin_diag_warning(p->diag, value->at->at, "converting `%s` to `%s` %s",
                      twin_parser_spell(p, value->type), twin_parser_spell(p, type), what);
}

static _Noreturn void refuse_spaces(twin_parser *p, const twin_token *at, const twin_type *from,
                                    const twin_type *to)
{
    twin_parser_error(p, at, "`%s` cannot be converted to `%s`, which is in another address space",
                      twin_parser_spell(p, from), twin_parser_spell(p, to));
}

static void check_pointers(twin_parser *p, const twin_expr *value, const twin_type *type)
{
    const twin_type *from = value->type->base, *to = type->base;
    if (!twin_space_holds(to->space, from->space)) {
        refuse_spaces(p, value->at, value->type, type);
    }
    for (const twin_type *x = from, *y = to;
         x->kind == TWIN_TYPE_POINTER && y->kind == TWIN_TYPE_POINTER; x = x->base, y = y->base) {
        if (x->base->space != y->base->space) {
            refuse_spaces(p, value->at, value->type, type);
        }
    }
    if (from->kind != TWIN_TYPE_VOID && to->kind != TWIN_TYPE_VOID && !twin_type_same(from, to)) {
        warn(p, value, type, "changes what it points to");
    } else if (from->qualifiers & ~to->qualifiers) {
        warn(p, value, type, "drops a qualifier");
    }
}

/* The conversions that both assignments and casts allow. NULL where none applies. */
static twin_expr *convert_alike(twin_parser *p, twin_expr *value, const twin_type *type)
{
    const twin_type *from = value->type;
    if (twin_type_same(from, type)) {
        return value;
    }
    if (is_bool(type) && (from->kind == TWIN_TYPE_SCALAR || from->kind == TWIN_TYPE_POINTER)) {
        return twin_convert_truth(p, value);
    }
    if (from->kind == TWIN_TYPE_SCALAR && twin_type_is_arithmetic(type)) {
        if (is_bool(from) && type->kind == TWIN_TYPE_VECTOR) {
            /* 6.2.2: true sets every bit. */
            value = twin_expr_unary(p, TWIN_EXPR_UNARY, twin_type_scalar(p->types, TWIN_SCALAR_INT),
                                    value->at, twin_convert_promote(p, value));
            value->op = TWIN_NEGATE;
        }
        return twin_convert(p, value, type);
    }
    if (type->kind == TWIN_TYPE_POINTER && twin_convert_is_null(p, value)) {
        return twin_convert(p, from->kind == TWIN_TYPE_POINTER ? value->a : value, type);
    }
    if (twin_convert_is_handle(p, value, type)) {
        return type->kind == TWIN_TYPE_SAMPLER ? twin_convert(p, value, type)
                                               : twin_expr_integer(p, type, value->at, 0);
    }
    return NULL;
}

static bool is_address_and_integer(const twin_type *a, const twin_type *b)
{
    return (a->kind == TWIN_TYPE_POINTER && twin_type_is_scalar_integer(b)) ||
           (b->kind == TWIN_TYPE_POINTER && twin_type_is_scalar_integer(a));
}

static _Noreturn void refuse(twin_parser *p, const twin_token *at, const twin_type *from,
                             const twin_type *to)
{
    const bool convertible =
        from->kind == TWIN_TYPE_VECTOR && to->kind == TWIN_TYPE_VECTOR && from->count == to->count;
    twin_parser_error(p, at, "`%s` cannot be converted to `%s`%s", twin_parser_spell(p, from),
                      twin_parser_spell(p, to),
                      convertible ? " but by a convert_ or as_ function" : "");
}

/* C99 6.5.16.1, for arguments, results and initialisers too. */
twin_expr *twin_convert_assign(twin_parser *p, twin_expr *expr, const twin_type *type)
{
    twin_expr *value = twin_convert_value(p, expr);
    twin_expr *converted = convert_alike(p, value, type);
    if (converted) {
        return converted;
    }
    if (value->type->kind == TWIN_TYPE_POINTER && type->kind == TWIN_TYPE_POINTER) {
        check_pointers(p, value, type);
    } else if (is_address_and_integer(value->type, type)) {
        warn(p, value, type, "needs a cast");
    } else {
        refuse(p, value->at, value->type, type);
    }
    return twin_convert(p, value, type);
}

static bool is_handle_and_integer(const twin_type *a, const twin_type *b)
{
    return (a->kind == TWIN_TYPE_SAMPLER || a->kind == TWIN_TYPE_EVENT) &&
           twin_type_is_scalar_integer(b);
}

static twin_expr *cast_unlike(twin_parser *p, const twin_token *at, twin_expr *value,
                              const twin_type *type)
{
    const twin_type *from = value->type;
    if (from->kind == TWIN_TYPE_POINTER && type->kind == TWIN_TYPE_POINTER) {
        const twin_space a = from->base->space, b = type->base->space;
        if (!twin_space_holds(a, b) && !twin_space_holds(b, a) && !p->in.library) {
            refuse_spaces(p, at, from, type);
        }
    } else if (type->kind != TWIN_TYPE_VOID && !is_address_and_integer(from, type) &&
               !(p->in.library &&
                 (is_handle_and_integer(from, type) || is_handle_and_integer(type, from)))) {
        refuse(p, at, from, type);
    }
    return twin_convert(p, value, type);
}

twin_expr *twin_convert_cast(twin_parser *p, const twin_token *at, twin_expr *expr,
                             const twin_type *type)
{
    twin_expr *value = twin_convert_value(p, expr);
    type = twin_type_unqualified(p->types, type);
    twin_require_half(p, type, at);
    twin_expr *cast = convert_alike(p, value, type);
    if (!cast) {
        cast = cast_unlike(p, at, value, type);
    }
    if (cast != value && cast->kind == TWIN_EXPR_CONVERT) {
        cast->is_cast = true;
        cast->at = at;
    }
    return cast;
}
