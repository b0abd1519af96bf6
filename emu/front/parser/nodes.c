/* Making the nodes of expressions. */
#include "emu/front/parser/parser.h"

twin_expr *twin_expr_make(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                          const twin_token *at)
{
    twin_expr *expr = TWIN_NEW(p->arena, twin_expr);
    expr->kind = kind;
    expr->type = type;
    expr->at = at;
    expr->height = 1;
    return expr;
}

static bool holds_known_value(const twin_expr *place)
{
    place = place->kind == TWIN_EXPR_SWIZZLE ? place->a : place;
    return (place->kind == TWIN_EXPR_VAR || place->kind == TWIN_EXPR_LITERAL) && place->var->value;
}

static bool is_never_constant(const twin_expr *expr, bool any_operand_is)
{
    switch (expr->kind) {
    case TWIN_EXPR_VAR:
    case TWIN_EXPR_LITERAL:
        return expr->var->storage != TWIN_STORAGE_STATIC;
    case TWIN_EXPR_LOAD:
        return !holds_known_value(expr->a);
    case TWIN_EXPR_AND:
    case TWIN_EXPR_OR:
    case TWIN_EXPR_CHOOSE:
        /* An operand that is not evaluated need not be constant. */
        return expr->a->type->count == 1 ? expr->a->never_constant : any_operand_is;
    case TWIN_EXPR_COMPONENT:
    case TWIN_EXPR_ASSIGN:
    case TWIN_EXPR_UPDATE:
    case TWIN_EXPR_OLD:
    case TWIN_EXPR_CALL:
    case TWIN_EXPR_BLOCK:
    case TWIN_EXPR_UNSUPPORTED:
        return true;
    default:
        return any_operand_is;
    }
}

twin_expr *twin_expr_finish(twin_parser *p, twin_expr *expr)
{
    const twin_expr *const fixed[] = {expr->a, expr->b, expr->c};
    bool any_never_constant = false;
    for (size_t i = 0; i < TWIN_COUNT(fixed) + expr->arg_count; i++) {
        const twin_expr *operand =
            i < TWIN_COUNT(fixed) ? fixed[i] : expr->args[i - TWIN_COUNT(fixed)];
        if (operand) {
            expr->height = operand->height >= expr->height ? operand->height + 1 : expr->height;
            any_never_constant |= operand->never_constant;
        }
    }
    expr->never_constant = is_never_constant(expr, any_never_constant);
    const uint32_t height = expr->height + p->open_chain;
    if (height > TWIN_MAX_CHAIN) {
        twin_parser_error(p, expr->at,
                          "this chain of operators or of `else if` is over the limit of %d",
                          TWIN_MAX_CHAIN);
    }
    p->tallest = height > p->tallest ? height : p->tallest;
    return expr;
}

twin_expr *twin_expr_binary(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                            const twin_token *at, twin_expr *a, twin_expr *b)
{
    twin_expr *expr = twin_expr_make(p, kind, type, at);
    expr->a = a;
    expr->b = b;
    return twin_expr_finish(p, expr);
}

twin_expr *twin_expr_unary(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                           const twin_token *at, twin_expr *a)
{
    return twin_expr_binary(p, kind, type, at, a, NULL);
}

/* For a type that is no integer, `bits` is 0. */
twin_expr *twin_expr_integer(twin_parser *p, const twin_type *type, const twin_token *at,
                             uint64_t bits)
{
    twin_expr *expr = twin_expr_make(p, TWIN_EXPR_CONST, type, at);
    expr->value = twin_number_decode(type->scalar, bits);
    return twin_expr_finish(p, expr);
}

twin_expr *twin_expr_int(twin_parser *p, const twin_token *at, uint64_t bits)
{
    return twin_expr_integer(p, twin_type_scalar(p->types, TWIN_SCALAR_INT), at, bits);
}

twin_expr *twin_expr_var(twin_parser *p, twin_var *var, const twin_token *at)
{
    twin_expr *expr = twin_expr_make(p, TWIN_EXPR_VAR, var->type, at);
    expr->var = var;
    expr->is_lvalue = true;
    return twin_expr_finish(p, expr);
}

twin_expr *twin_expr_unsupported(twin_parser *p, const twin_type *type, const twin_token *at,
                                 const char *what)
{
    twin_expr *expr = twin_expr_make(p, TWIN_EXPR_UNSUPPORTED, type, at);
    expr->text = what;
    return twin_expr_finish(p, expr);
}

twin_expr *twin_expr_hold(twin_parser *p, twin_expr *value, twin_stmt_list *held)
{
    twin_const_value known;
    const bool is_known = twin_constant_evaluate(p->arena, value, &known);
    if (!p->in.body && !is_known) {
        twin_parser_error(p, value->at, "outside a function, this must be a constant");
    }
    twin_init *init = TWIN_NEW(p->arena, twin_init);
    TWIN_PUSH(p->arena, init->items, init->count, ((twin_init_item){0, value}));
    const twin_space space = p->in.body ? TWIN_SPACE_PRIVATE : TWIN_SPACE_CONSTANT;
    twin_var *var =
        twin_var_create(p, NULL, value->at, twin_type_in_space(p->types, value->type, space));
    var->init = init;
    var->value = is_known ? twin_arena_copy(p->arena, &known, sizeof known) : NULL;
    if (p->in.body) {
        twin_stmt_add(p, held, TWIN_STMT_DECLARE, value->at)->var = var;
    }
    twin_expr *copy = twin_convert_value(p, twin_expr_var(p, var, value->at));
    copy->height += value->height;
    return copy;
}

twin_expr *twin_expr_release(twin_parser *p, const twin_stmt_list *held, twin_expr *value)
{
    if (!held->first) {
        return value;
    }
    twin_expr *expr = twin_expr_make(p, TWIN_EXPR_BLOCK, value->type, value->at);
    expr->body = twin_stmt_add(p, NULL, TWIN_STMT_BLOCK, held->first->first);
    expr->body->body = held->first;
    expr->a = value;
    return twin_expr_finish(p, expr);
}

bool twin_expr_known_integer(twin_parser *p, const twin_expr *value, uint64_t *bits)
{
    twin_const_value known;
    if (!twin_type_is_scalar_integer(value->type) ||
        !twin_constant_evaluate(p->arena, value, &known)) {
        return false;
    }
    *bits = known.components[0].bits;
    return true;
}
