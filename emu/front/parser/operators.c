/* What each operator takes and gives (OpenCL C 1.2, 6.2.6 and 6.3). */
#include "emu/front/parser/parser.h"

/* An operator with its operands, which are values. */
typedef struct operation {
    const twin_token *at;
    twin_operator op;
    twin_expr *a, *b;
} operation;

static _Noreturn void refuse(twin_parser *p, const operation *o)
{
    twin_parser_error(p, o->at, "`%s` cannot take `%s` and `%s`", twin_token_kind_text(o->at->kind),
                      twin_parser_spell(p, o->a->type), twin_parser_spell(p, o->b->type));
}

static bool is_pointer(const twin_expr *value)
{
    return value->type->kind == TWIN_TYPE_POINTER;
}

/* The scalars are declared in the order of their rank, each unsigned one above its signed one. */
static const twin_type *higher_scalar(twin_parser *p, const twin_type *a, const twin_type *b)
{
    return twin_type_scalar(p->types, a->scalar > b->scalar ? a->scalar : b->scalar);
}

static const twin_type *common_type(twin_parser *p, const operation *o)
{
    const twin_type *a = o->a->type, *b = o->b->type;
    if (!twin_type_is_arithmetic(a) || !twin_type_is_arithmetic(b)) {
        refuse(p, o);
    }
    if (a->count == 1 && b->count == 1) {
        return higher_scalar(p, higher_scalar(p, a, b),
                             twin_type_scalar(p->types, TWIN_SCALAR_INT));
    }
    const twin_type *vector = a->count > 1 ? a : b, *other = a->count > 1 ? b : a;
    if (other->count > 1 && !twin_type_same(a, b)) {
        refuse(p, o);
    }
    if (other->scalar > vector->scalar) {
        twin_parser_error(p, o->at, "the scalar `%s` outranks the components of `%s`; cast it",
                          twin_parser_spell(p, other), twin_parser_spell(p, vector));
    }
    return twin_type_vector(p->types, vector->scalar, vector->count);
}

static twin_expr *build(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                        const operation *o)
{
    twin_expr *expr = twin_expr_binary(p, kind, type, o->at, o->a, o->b);
    expr->op = o->op;
    return expr;
}

static void convert_both(twin_parser *p, operation *o, const twin_type *type)
{
    o->a = twin_convert(p, o->a, type);
    o->b = twin_convert(p, o->b, type);
}

static twin_expr *arithmetic(twin_parser *p, operation *o)
{
    const twin_type *type = common_type(p, o);
    if (o->op >= TWIN_REM && !twin_type_is_integer(type)) {
        refuse(p, o);
    }
    convert_both(p, o, type);
    twin_expr *expr = build(p, TWIN_EXPR_BINARY, type, o);
    expr->contract = o->op <= TWIN_MUL && p->in.contract && twin_type_is_float(type);
    return expr;
}

/* The count is taken modulo the width, so cutting it to the left operand's type loses nothing. */
static twin_expr *shift(twin_parser *p, operation *o)
{
    const twin_type *a = o->a->type, *b = o->b->type;
    if (!twin_type_is_integer(a) || !twin_type_is_integer(b) ||
        (b->count > 1 && b->count != a->count)) {
        refuse(p, o);
    }
    const twin_type *type = a->count > 1
                                ? twin_type_vector(p->types, a->scalar, a->count)
                                : higher_scalar(p, a, twin_type_scalar(p->types, TWIN_SCALAR_INT));
    convert_both(p, o, type);
    return build(p, TWIN_EXPR_BINARY, type, o);
}

static bool spaces_overlap(const twin_type *a, const twin_type *b)
{
    return twin_space_holds(a->space, b->space) || twin_space_holds(b->space, a->space);
}

static twin_expr *pointer_arithmetic(twin_parser *p, operation *o)
{
    if (o->op == TWIN_ADD && !is_pointer(o->a)) {
        *o = (operation){o->at, o->op, o->b, o->a};
    }
    if (!is_pointer(o->a)) {
        refuse(p, o);
    }
    const twin_type *element = o->a->type->base;
    if (element->kind != TWIN_TYPE_VOID) {
        twin_require_complete(p, element, o->at);
    }
    if (twin_type_is_scalar_integer(o->b->type)) {
        o->b = twin_convert_promote(p, o->b);
        return build(p, TWIN_EXPR_PTR_ADD, o->a->type, o);
    }
    if (o->op != TWIN_SUB || !is_pointer(o->b) || !twin_type_same(element, o->b->type->base) ||
        !spaces_overlap(element, o->b->type->base)) {
        refuse(p, o);
    }
    return build(p, TWIN_EXPR_PTR_DIFF, p->types->ptrdiff_type, o);
}

/* C99 6.5.15, for comparisons too. At least one operand is a pointer. */
static const twin_type *common_pointer(twin_parser *p, const operation *o)
{
    if (is_pointer(o->a) &&
        (twin_type_is_scalar_integer(o->b->type) || twin_convert_is_null(p, o->b))) {
        return o->a->type;
    }
    if (is_pointer(o->b) &&
        (twin_type_is_scalar_integer(o->a->type) || twin_convert_is_null(p, o->a))) {
        return o->b->type;
    }
    if (!is_pointer(o->a) || !is_pointer(o->b) ||
        !spaces_overlap(o->a->type->base, o->b->type->base)) {
        refuse(p, o);
    }
    const twin_type *a = o->a->type->base, *b = o->b->type->base;
    const twin_type *base = twin_type_same(a, b) ? a : p->types->void_type;
    base = twin_type_qualified(p->types, base, a->qualifiers | b->qualifiers);
    base = twin_type_in_space(p->types, base, a->space == b->space ? a->space : TWIN_SPACE_GENERIC);
    return twin_type_pointer(p->types, base);
}

static const twin_type *truth_type(twin_parser *p, const twin_type *operand)
{
    return twin_type_vector(p->types, TWIN_SCALAR_BOOL, operand->count);
}

/* An int 1 for scalars, and for vectors a -1 of the components' size. */
static twin_expr *from_truth(twin_parser *p, twin_expr *truth, const twin_type *operand)
{
    static const twin_scalar by_size[] = {[1] = TWIN_SCALAR_CHAR,
                                          [2] = TWIN_SCALAR_SHORT,
                                          [4] = TWIN_SCALAR_INT,
                                          [8] = TWIN_SCALAR_LONG};
    if (operand->count == 1) {
        return twin_convert_promote(p, truth);
    }
    const twin_scalar scalar = by_size[twin_scalars[operand->scalar].size];
    return twin_expr_unary(p, TWIN_EXPR_MASK, twin_type_vector(p->types, scalar, operand->count),
                           truth->at, truth);
}

static twin_expr *comparison(twin_parser *p, operation *o)
{
    if (o->a->type->kind == TWIN_TYPE_OPAQUE || o->b->type->kind == TWIN_TYPE_OPAQUE) {
        return twin_expr_unsupported(p, twin_type_scalar(p->types, TWIN_SCALAR_INT), o->at,
                                     "device-side enqueue");
    }
    const twin_type *type =
        is_pointer(o->a) || is_pointer(o->b) ? common_pointer(p, o) : common_type(p, o);
    convert_both(p, o, type);
    return from_truth(p, build(p, TWIN_EXPR_COMPARE, truth_type(p, type), o), type);
}

static twin_expr *logical(twin_parser *p, twin_expr_kind kind, operation *o)
{
    const twin_type *type = twin_type_scalar(p->types, TWIN_SCALAR_INT);
    if (o->a->type->kind == TWIN_TYPE_VECTOR || o->b->type->kind == TWIN_TYPE_VECTOR) {
        type = common_type(p, o);
        convert_both(p, o, type);
    }
    o->a = twin_convert_truth(p, o->a);
    o->b = twin_convert_truth(p, o->b);
    return from_truth(p, build(p, kind, truth_type(p, type), o), type);
}

/* `kind` is a binary operator, or its compound assignment. */
twin_expr *twin_operate_binary(twin_parser *p, const twin_token *at, twin_token_kind kind,
                               twin_expr *a, twin_expr *b)
{
#define WITH_ASSIGN(token, op) [TWIN_TOKEN_##token] = (op), [TWIN_TOKEN_##token##_ASSIGN] = (op)
    static const twin_operator operators[TWIN_TOKEN_KIND_COUNT] = {
        WITH_ASSIGN(PLUS, TWIN_ADD),  WITH_ASSIGN(MINUS, TWIN_SUB),   WITH_ASSIGN(STAR, TWIN_MUL),
        WITH_ASSIGN(SLASH, TWIN_DIV), WITH_ASSIGN(PERCENT, TWIN_REM), WITH_ASSIGN(AMP, TWIN_AND),
        WITH_ASSIGN(PIPE, TWIN_OR),   WITH_ASSIGN(CARET, TWIN_XOR),   WITH_ASSIGN(SHL, TWIN_SHL),
        WITH_ASSIGN(SHR, TWIN_SHR),   [TWIN_TOKEN_EQ] = TWIN_EQ,      [TWIN_TOKEN_NE] = TWIN_NE,
        [TWIN_TOKEN_LT] = TWIN_LT,    [TWIN_TOKEN_LE] = TWIN_LE,      [TWIN_TOKEN_GT] = TWIN_GT,
        [TWIN_TOKEN_GE] = TWIN_GE};
#undef WITH_ASSIGN
    operation o = {at, operators[kind], twin_convert_value(p, a), twin_convert_value(p, b)};
    if (kind == TWIN_TOKEN_AND_AND || kind == TWIN_TOKEN_OR_OR) {
        return logical(p, kind == TWIN_TOKEN_AND_AND ? TWIN_EXPR_AND : TWIN_EXPR_OR, &o);
    }
    if (o.op >= TWIN_EQ) {
        return comparison(p, &o);
    }
    if (o.op >= TWIN_SHL) {
        return shift(p, &o);
    }
    if (o.op <= TWIN_SUB && (is_pointer(o.a) || is_pointer(o.b))) {
        return pointer_arithmetic(p, &o);
    }
    return arithmetic(p, &o);
}

static void note_store(const twin_expr *place)
{
    while (place && place->kind != TWIN_EXPR_LOAD && place->kind != TWIN_EXPR_UPDATE) {
        place = place->a;
    }
    if (place && place->a->kind == TWIN_EXPR_VAR && is_pointer(place)) {
        place->a->var->is_written_through = true;
    }
}

static twin_expr *update(twin_parser *p, const twin_token *at, twin_token_kind kind,
                         twin_expr *place, twin_expr *operand)
{
    const twin_type *type = twin_type_unqualified(p->types, place->type);
    twin_expr *old = twin_expr_unary(p, TWIN_EXPR_OLD, type, at, NULL);
    twin_expr *result = twin_operate_binary(p, at, kind, old, operand);
    if (is_pointer(result) != is_pointer(old)) {
        refuse(p, &(operation){.at = at, .a = old, .b = operand});
    }
    result->right_first = true;
    note_store(place);
    return twin_expr_binary(p, TWIN_EXPR_UPDATE, type, at, place,
                            twin_convert_assign(p, result, type));
}

twin_expr *twin_operate_assign(twin_parser *p, const twin_token *at, twin_expr *a, twin_expr *b)
{
    twin_place_require_writable(p, at, a);
    if (at->kind != TWIN_TOKEN_ASSIGN) {
        return update(p, at, at->kind, a, twin_convert_value(p, b));
    }
    const twin_type *type = twin_type_unqualified(p->types, a->type);
    note_store(a);
    return twin_expr_binary(p, TWIN_EXPR_ASSIGN, type, at, a, twin_convert_assign(p, b, type));
}

static _Noreturn void refuse_unary(twin_parser *p, const twin_token *at, const twin_type *type)
{
    twin_parser_error(p, at, "`%s` cannot take `%s`", twin_token_kind_text(at->kind),
                      twin_parser_spell(p, twin_type_unqualified(p->types, type)));
}

/* ++ and --. The 1 is a char, which outranks no vector's components. */
twin_expr *twin_operate_step(twin_parser *p, const twin_token *at, twin_expr *a, bool postfix)
{
    twin_place_require_writable(p, at, a);
    if (!twin_type_is_integer(a->type) && a->type->kind != TWIN_TYPE_SCALAR && !is_pointer(a)) {
        refuse_unary(p, at, a->type);
    }
    const twin_scalar scalar =
        a->type->kind == TWIN_TYPE_VECTOR ? TWIN_SCALAR_CHAR : TWIN_SCALAR_INT;
    twin_expr *one = twin_expr_integer(p, twin_type_scalar(p->types, scalar), at, 1);
    twin_expr *expr =
        update(p, at, at->kind == TWIN_TOKEN_INC ? TWIN_TOKEN_PLUS : TWIN_TOKEN_MINUS, a, one);
    expr->postfix = postfix;
    return expr;
}

/* + - ~ ! */
static twin_expr *operate_on_value(twin_parser *p, const twin_token *at, twin_expr *a)
{
    if (at->kind == TWIN_TOKEN_BANG) {
        twin_expr *truth = twin_convert_truth(p, a);
        return from_truth(p, twin_expr_unary(p, TWIN_EXPR_NOT, truth->type, at, truth), a->type);
    }
    if (!(at->kind == TWIN_TOKEN_TILDE ? twin_type_is_integer(a->type)
                                       : twin_type_is_arithmetic(a->type))) {
        refuse_unary(p, at, a->type);
    }
    a = twin_convert_promote(p, a);
    if (at->kind == TWIN_TOKEN_PLUS) {
        return a;
    }
    twin_expr *expr = twin_expr_unary(p, TWIN_EXPR_UNARY, a->type, at, a);
    expr->op = at->kind == TWIN_TOKEN_MINUS ? TWIN_NEGATE : TWIN_COMPLEMENT;
    return expr;
}

twin_expr *twin_operate_unary(twin_parser *p, const twin_token *at, twin_expr *a)
{
    switch (at->kind) {
    case TWIN_TOKEN_INC:
    case TWIN_TOKEN_DEC:
        return twin_operate_step(p, at, a, false);
    case TWIN_TOKEN_AMP:
        return twin_place_address(p, at, a);
    case TWIN_TOKEN_STAR:
        return twin_place_deref(p, at, a);
    default:
        return operate_on_value(p, at, twin_convert_value(p, a));
    }
}

static const twin_type *branch_type(twin_parser *p, const operation *o)
{
    const twin_type *a = o->a->type, *b = o->b->type;
    if (a->kind == TWIN_TYPE_VOID || b->kind == TWIN_TYPE_VOID) {
        return p->types->void_type;
    }
    if (is_pointer(o->a) || is_pointer(o->b)) {
        return common_pointer(p, o);
    }
    return !twin_type_is_arithmetic(a) && twin_type_same(a, b) ? a : common_type(p, o);
}

/* Two scalars are widened to the condition's length, and not promoted. */
static const twin_type *selection_type(twin_parser *p, const twin_type *condition,
                                       const operation *o)
{
    const twin_type *type = common_type(p, o);
    if (type->count == 1) {
        type = twin_type_vector(p->types, higher_scalar(p, o->a->type, o->b->type)->scalar,
                                condition->count);
    }
    if (type->count != condition->count || twin_type_size(type) != twin_type_size(condition) ||
        type->scalar == TWIN_SCALAR_BOOL) {
        twin_parser_error(p, o->at, "`%s` cannot choose between components of `%s`",
                          twin_parser_spell(p, condition), twin_parser_spell(p, type));
    }
    return type;
}

/* As in select(), only the top bit of each component counts. */
static twin_expr *top_bits(twin_parser *p, twin_expr *vector)
{
    if (vector->kind == TWIN_EXPR_MASK) {
        return vector->a;
    }
    const twin_type *type = vector->type;
    const twin_scalar scalar = twin_type_is_signed(type) ? type->scalar : type->scalar - 1;
    operation o = {vector->at, TWIN_LT, vector, twin_expr_int(p, vector->at, 0)};
    convert_both(p, &o, twin_type_vector(p->types, scalar, type->count));
    return build(p, TWIN_EXPR_COMPARE, truth_type(p, type), &o);
}

/* `b` is NULL in GNU C's `a ?: c`. */
twin_expr *twin_operate_choose(twin_parser *p, const twin_token *at, twin_expr *a, twin_expr *b,
                               twin_expr *c)
{
    twin_stmt_list held = {0};
    a = twin_convert_value(p, a);
    if (!twin_type_is_integer(a->type) && !is_pointer(a)) {
        twin_parser_error(p, at, "the condition of `?` must be an integer or a pointer, not `%s`",
                          twin_parser_spell(p, a->type));
    }
    if (!b) {
        b = a = twin_expr_hold(p, a, &held);
    }
    const bool by_component = a->type->kind == TWIN_TYPE_VECTOR;
    operation branches = {.at = at, .a = twin_convert_value(p, b), .b = twin_convert_value(p, c)};
    const twin_type *type =
        by_component ? selection_type(p, a->type, &branches) : branch_type(p, &branches);
    convert_both(p, &branches, type);
    twin_expr *expr = twin_expr_make(p, TWIN_EXPR_CHOOSE, type, at);
    expr->a = by_component ? top_bits(p, a) : twin_convert_truth(p, a);
    expr->b = branches.a;
    expr->c = branches.b;
    return twin_expr_release(p, &held, twin_expr_finish(p, expr));
}
