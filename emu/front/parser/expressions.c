/* The grammar of expressions. What each operator means is in operators.c. */
#include "emu/front/parser/parser.h"

static twin_expr *parse_cast(twin_parser *p);

static twin_expr *parse_name(twin_parser *p)
{
    const twin_token *name = twin_parser_take(p);
    if (twin_parser_names_function(p, name)) {
        return twin_phrase_of(p, TWIN_SYNTAX_CALL, name, name, twin_parse_call(p, name));
    }
    const twin_name_binding *binding = twin_scope_find(p, name->name);
    if (!binding) {
        twin_parser_error(p, name, "use of undeclared %s `%s`",
                          twin_parser_at(p, TWIN_TOKEN_LPAREN) ? "function" : "name",
                          name->name->text);
    }
    if (binding->kind == TWIN_BINDING_TYPEDEF) {
        twin_parser_error(p, name, "expected an expression, not the type `%s`", name->name->text);
    }
    twin_expr *expr = binding->kind == TWIN_BINDING_VAR
                          ? twin_expr_var(p, binding->var, name)
                          : twin_expr_integer(p, binding->type, name, binding->number.bits);
    return twin_phrase_of(p, TWIN_SYNTAX_NAME, name, name, expr);
}

/* group: '(' expression ')' | '(' function-name ')' arguments | statement-expression */
static twin_expr *parse_group(twin_parser *p)
{
    const twin_token *first = p->in.cursor, *next = twin_parser_peek(p, 1);
    if (next->kind == TWIN_TOKEN_LBRACE) {
        return twin_phrase_of(p, TWIN_SYNTAX_GROUP, first, first,
                              twin_parse_statement_expression(p));
    }
    twin_parser_take(p);
    if (twin_parser_is_name(p, next) && twin_parser_peek(p, 1)->kind == TWIN_TOKEN_RPAREN &&
        twin_parser_names_function(p, next)) {
        twin_parser_take(p);
        twin_parser_take(p);
        return twin_phrase_of(p, TWIN_SYNTAX_CALL, first, next, twin_parse_call(p, next));
    }
    twin_expr *expr = twin_parse_expression(p);
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    return twin_phrase_of(p, TWIN_SYNTAX_GROUP, first, first, expr);
}

/* block-literal: '^' anything '{' anything '}' */
static twin_expr *parse_block_literal(twin_parser *p)
{
    const twin_token *at = twin_parser_take(p);
    while (!twin_parser_at(p, TWIN_TOKEN_LBRACE) && !twin_parser_at(p, TWIN_TOKEN_SEMICOLON) &&
           !twin_parser_at(p, TWIN_TOKEN_END)) {
        twin_parser_take(p);
    }
    twin_parser_skip_group(p, TWIN_TOKEN_LBRACE);
    twin_type *type = twin_names_opaque(p, "block");
    type->base = twin_type_scalar(p->types, TWIN_SCALAR_INT);
    return twin_expr_unsupported(p, type, at, "blocks");
}

/* primary: number | character | string+ | group | block-literal | intrinsic | call | name */
static twin_expr *parse_primary(twin_parser *p)
{
    const twin_token *at = p->in.token;
    switch (at->kind) {
    case TWIN_TOKEN_NUMBER:
        return twin_phrase_of(p, TWIN_SYNTAX_LITERAL, at, at, twin_parse_number(p));
    case TWIN_TOKEN_CHAR:
        return twin_phrase_of(p, TWIN_SYNTAX_LITERAL, at, at, twin_parse_character(p));
    case TWIN_TOKEN_STRING:
        return twin_phrase_of(p, TWIN_SYNTAX_LITERAL, at, at, twin_parse_string(p));
    case TWIN_TOKEN_LPAREN:
        return parse_group(p);
    default:
        break;
    }
    if (twin_parser_at(p, TWIN_TOKEN_CARET) && p->options->c_version >= 200) {
        return twin_phrase_of(p, TWIN_SYNTAX_LITERAL, at, at, parse_block_literal(p));
    }
    twin_expr *intrinsic = twin_parse_intrinsic(p);
    if (!intrinsic && !twin_parser_is_name(p, p->in.token)) {
        twin_parser_expected(p, "an expression");
    }
    const twin_syntax_kind kind = p->in.previous == at ? TWIN_SYNTAX_LITERAL : TWIN_SYNTAX_CALL;
    return intrinsic ? twin_phrase_of(p, kind, at, at, intrinsic) : parse_name(p);
}

static twin_expr *parse_block_call(twin_parser *p, const twin_expr *callee)
{
    if (callee->type->kind != TWIN_TYPE_OPAQUE || !callee->type->base) {
        twin_parser_error(p, p->in.token, "`%s` is not a function",
                          twin_parser_spell(p, callee->type));
    }
    twin_parse_arguments(p, callee->at);
    return twin_expr_unsupported(p, callee->type->base, callee->at, "blocks");
}

/* suffixes: ('[' expression ']' | '.' name | '->' name | '++' | '--' | arguments)* */
static twin_expr *parse_suffixes(twin_parser *p, const twin_token *first, twin_expr *expr)
{
    for (;;) {
        const twin_token *at = p->in.token;
        twin_syntax_kind kind = TWIN_SYNTAX_MEMBER;
        if (twin_parser_accept(p, TWIN_TOKEN_LBRACKET)) {
            expr = twin_place_subscript(p, at, expr, twin_parse_expression(p));
            twin_parser_expect(p, TWIN_TOKEN_RBRACKET);
            kind = TWIN_SYNTAX_SUBSCRIPT;
        } else if (twin_parser_accept(p, TWIN_TOKEN_DOT)) {
            expr = twin_place_member(p, expr, twin_parser_expect_name(p));
        } else if (twin_parser_accept(p, TWIN_TOKEN_ARROW)) {
            expr = twin_place_deref(p, at, expr);
            expr = twin_place_member(p, expr, twin_parser_expect_name(p));
        } else if (twin_parser_accept(p, TWIN_TOKEN_INC) || twin_parser_accept(p, TWIN_TOKEN_DEC)) {
            expr = twin_operate_step(p, at, expr, true);
            kind = TWIN_SYNTAX_POSTFIX;
        } else if (twin_parser_at(p, TWIN_TOKEN_LPAREN)) {
            expr = parse_block_call(p, expr);
            kind = TWIN_SYNTAX_CALL;
        } else {
            return expr;
        }
        twin_phrase_of(p, kind, first, kind == TWIN_SYNTAX_MEMBER ? p->in.previous : at, expr);
    }
}

static bool at_type_in_parentheses(const twin_parser *p)
{
    return twin_parser_at(p, TWIN_TOKEN_LPAREN) &&
           twin_parser_starts_type(p, twin_parser_peek(p, 1));
}

static const twin_type *parse_type_in_parentheses(twin_parser *p)
{
    twin_parser_take(p);
    const twin_type *type = twin_parse_type_name(p);
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    return type;
}

static const twin_type *parse_measured(twin_parser *p)
{
    const twin_token *at = p->in.token;
    if (!at_type_in_parentheses(p)) {
        return parse_cast(p)->type;
    }
    const twin_type *type = parse_type_in_parentheses(p);
    if (twin_parser_at(p, TWIN_TOKEN_LBRACE)) {
        return parse_suffixes(p, at, twin_parse_compound_literal(p, type, at))->type;
    }
    return type;
}

/* measure: ('sizeof' | '_Alignof' | 'vec_step') ('(' type-name ')' | unary) */
static twin_expr *parse_measure(twin_parser *p, twin_keyword keyword)
{
    const twin_token *at = twin_parser_take(p);
    const twin_type *type = parse_measured(p);
    if (keyword == TWIN_KW_VEC_STEP) {
        if (twin_type_is_aggregate(type) || type->kind == TWIN_TYPE_FUNCTION) {
            twin_parser_error(p, at, "`vec_step` takes a scalar or a vector");
        }
        const uint64_t count = type->kind == TWIN_TYPE_VECTOR ? type->count : 1;
        return twin_expr_int(p, at, count == 3 ? 4 : count);
    }
    twin_require_complete(p, type, at);
    twin_expr *size =
        twin_expr_integer(p, p->types->size_type, at,
                          keyword == TWIN_KW_SIZEOF ? twin_type_size(type) : twin_type_align(type));
    const bool is_bool = type->kind == TWIN_TYPE_SCALAR && type->scalar == TWIN_SCALAR_BOOL;
    /* CL_DEVICE_ADDRESS_BITS speaks only of global pointers. */
    const bool is_narrow_pointer =
        type->kind == TWIN_TYPE_POINTER &&
        (type->base->space == TWIN_SPACE_LOCAL || type->base->space == TWIN_SPACE_PRIVATE);
    size->devices_size =
        is_bool || is_narrow_pointer || type->kind >= TWIN_TYPE_IMAGE ? type : NULL;
    return size;
}

/* unary: ('++' | '--' | '&' | '*' | '+' | '-' | '~' | '!' | '__extension__') cast
 *      | measure
 *      | primary suffixes */
static twin_expr *parse_unary(twin_parser *p)
{
    const twin_token *at = p->in.token;
    const twin_keyword keyword = twin_parser_keyword(p);
    if (keyword >= TWIN_KW_SIZEOF && keyword <= TWIN_KW_VEC_STEP) {
        return twin_phrase_of(p, TWIN_SYNTAX_MEASURE, at, at, parse_measure(p, keyword));
    }
    if (twin_parser_accept_keyword(p, TWIN_KW_EXTENSION)) {
        return twin_phrase_of(p, TWIN_SYNTAX_UNARY, at, at, parse_cast(p));
    }
    switch (at->kind) {
    case TWIN_TOKEN_INC:
    case TWIN_TOKEN_DEC:
    case TWIN_TOKEN_AMP:
    case TWIN_TOKEN_STAR:
    case TWIN_TOKEN_PLUS:
    case TWIN_TOKEN_MINUS:
    case TWIN_TOKEN_TILDE:
    case TWIN_TOKEN_BANG:
        twin_parser_take(p);
        return twin_phrase_of(p, TWIN_SYNTAX_UNARY, at, at,
                              twin_operate_unary(p, at, parse_cast(p)));
    default:
        return parse_suffixes(p, at, parse_primary(p));
    }
}

/* vector-literal: '(' vector-type ')' arguments, from its second parenthesis on */
static twin_expr *parse_vector_literal(twin_parser *p, const twin_type *type, const twin_token *at)
{
    const twin_expr *list = twin_parse_arguments(p, at);
    if (list->arg_count == 1) {
        return twin_convert_cast(p, at, list->args[0], type);
    }
    return twin_vector_build(p, twin_type_unqualified(p->types, type), at, list->args,
                             list->arg_count);
}

static twin_expr *parse_after_type(twin_parser *p, const twin_type *type, const twin_token *at)
{
    if (twin_parser_at(p, TWIN_TOKEN_LBRACE)) {
        return parse_suffixes(p, at, twin_parse_compound_literal(p, type, at));
    }
    if (type->kind == TWIN_TYPE_VECTOR && twin_parser_at(p, TWIN_TOKEN_LPAREN) &&
        !at_type_in_parentheses(p) && twin_parser_peek(p, 1)->kind != TWIN_TOKEN_LBRACE) {
        twin_expr *vector = parse_vector_literal(p, type, at);
        return parse_suffixes(p, at, twin_phrase_of(p, TWIN_SYNTAX_VECTOR, at, at, vector));
    }
    return twin_phrase_of(p, TWIN_SYNTAX_CAST, at, at,
                          twin_convert_cast(p, at, parse_cast(p), type));
}

/* cast: '(' type-name ')' cast | (compound-literal | vector-literal) suffixes | unary */
static twin_expr *parse_cast(twin_parser *p)
{
    const twin_token *at = p->in.token;
    twin_parser_descend(p);
    twin_expr *expr = at_type_in_parentheses(p)
                          ? parse_after_type(p, parse_type_in_parentheses(p), at)
                          : parse_unary(p);
    twin_parser_ascend(p);
    return expr;
}

/* binary: cast (operator cast)*, of the operators that bind tighter than `floor` */
static twin_expr *parse_binary(twin_parser *p, int floor)
{
    const twin_token *first = p->in.cursor;
    twin_expr *left = parse_cast(p);
    while (twin_token_precedence(p->in.token) > floor) {
        const twin_token *at = twin_parser_take(p);
        twin_parser_descend(p);
        left =
            twin_operate_binary(p, at, at->kind, left, parse_binary(p, twin_token_precedence(at)));
        twin_phrase_of(p, TWIN_SYNTAX_BINARY, first, at, left);
        twin_parser_ascend(p);
    }
    return left;
}

/* A condition and its first branch, while the second is read. */
typedef struct choice {
    const twin_token *first, *at;
    twin_expr *condition, *yes;
    struct choice *outer;
} choice;

/* conditional: (binary '?' expression? ':')* binary */
static twin_expr *parse_conditional(twin_parser *p)
{
    const twin_token *first = p->in.cursor;
    choice *open = NULL;
    twin_expr *expr = parse_binary(p, 0);
    while (twin_parser_at(p, TWIN_TOKEN_QUESTION)) {
        choice *next = TWIN_NEW(p->arena, choice);
        *next = (choice){first, twin_parser_take(p), .condition = expr, .outer = open};
        twin_parser_descend(p);
        next->yes = twin_parser_at(p, TWIN_TOKEN_COLON) ? NULL : twin_parse_expression(p);
        twin_parser_ascend(p);
        twin_parser_expect(p, TWIN_TOKEN_COLON);
        open = next;
        first = p->in.cursor;
        expr = parse_binary(p, 0);
    }
    for (; open; open = open->outer) {
        expr = twin_operate_choose(p, open->at, open->condition, open->yes, expr);
        twin_phrase_of(p, TWIN_SYNTAX_CHOICE, open->first, open->at, expr);
    }
    return expr;
}

/* assignment: conditional (('=' | '+=' | ...) assignment)? */
twin_expr *twin_parse_assignment(twin_parser *p)
{
    const twin_token *first = p->in.cursor;
    twin_expr *left = parse_conditional(p);
    const twin_token *at = p->in.token;
    if (at->kind < TWIN_TOKEN_ASSIGN || at->kind > TWIN_TOKEN_SHR_ASSIGN) {
        return left;
    }
    twin_parser_take(p);
    twin_parser_descend(p);
    twin_expr *right = twin_parse_assignment(p);
    twin_parser_ascend(p);
    return twin_phrase_of(p, TWIN_SYNTAX_ASSIGN, first, at,
                          twin_operate_assign(p, at, left, right));
}

/* expression: assignment (',' assignment)* */
twin_expr *twin_parse_expression(twin_parser *p)
{
    const twin_token *start = p->in.cursor;
    twin_expr *first = twin_parse_assignment(p);
    if (!twin_parser_at(p, TWIN_TOKEN_COMMA)) {
        return first;
    }
    twin_expr *list = twin_expr_make(p, TWIN_EXPR_SEQUENCE, NULL, p->in.token);
    TWIN_PUSH(p->arena, list->args, list->arg_count, twin_convert_value(p, first));
    while (twin_parser_accept(p, TWIN_TOKEN_COMMA)) {
        TWIN_PUSH(p->arena, list->args, list->arg_count,
                  twin_convert_value(p, twin_parse_assignment(p)));
    }
    list->type = list->args[list->arg_count - 1]->type;
    return twin_phrase_of(p, TWIN_SYNTAX_COMMA, start, list->at, twin_expr_finish(p, list));
}

/* constant: conditional */
static twin_expr *parse_constant(twin_parser *p, const char *what)
{
    const twin_token *at = p->in.token;
    const twin_expr *value = twin_convert_value(p, parse_conditional(p));
    uint64_t bits;
    if (!twin_expr_known_integer(p, value, &bits)) {
        twin_parser_error(p, at, "%s must be an integer constant", what);
    }
    return twin_expr_integer(p, value->type, at, bits);
}

twin_expr *twin_parse_integer_constant(twin_parser *p)
{
    return parse_constant(p, "this");
}

uint64_t twin_parse_count(twin_parser *p, const char *what)
{
    const twin_expr *count = parse_constant(p, what);
    if (twin_type_is_signed(count->type) && (int64_t)count->value.bits < 0) {
        twin_parser_error(p, count->at, "%s cannot be negative", what);
    }
    return count->value.bits;
}
