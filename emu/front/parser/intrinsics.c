/* What looks like a call but cannot be a function, since it takes a type or must be a constant. */
#include "emu/front/parser/parser.h"

#include <math.h>
#include <string.h>

static twin_expr *parse_value(twin_parser *p)
{
    return twin_convert_value(p, twin_parse_assignment(p));
}

static void expect_comma(twin_parser *p)
{
    twin_parser_expect(p, TWIN_TOKEN_COMMA);
}

/* selection: assignment (',' (type-name | 'default') ':' assignment)+ */
static twin_expr *parse_selection(twin_parser *p, const twin_token *at)
{
    const twin_type *type = parse_value(p)->type;
    twin_expr *matched = NULL, *fallback = NULL;
    while (twin_parser_accept(p, TWIN_TOKEN_COMMA)) {
        const twin_token *first = p->in.token;
        twin_expr **slot = &fallback;
        if (!twin_parser_accept_keyword(p, TWIN_KW_DEFAULT)) {
            const twin_type *offered = twin_parse_type_name(p);
            slot = twin_type_same(offered, type) && !offered->qualifiers ? &matched : NULL;
        }
        twin_parser_expect(p, TWIN_TOKEN_COLON);
        twin_expr *expr = twin_parse_assignment(p);
        if (slot && *slot) {
            twin_parser_error(p, first, "`_Generic` already has this association");
        }
        if (slot) {
            *slot = expr;
        }
    }
    if (!matched && !fallback) {
        twin_parser_error(p, at, "`_Generic` has no association for `%s`",
                          twin_parser_spell(p, type));
    }
    return matched ? matched : fallback;
}

/* offsetof: type-name ',' name ('.' name | '[' expression ']')*, as an address from a null pointer
 */
static twin_expr *parse_offsetof(twin_parser *p, const twin_token *at)
{
    const twin_type *type =
        twin_type_in_space(p->types, twin_parse_type_name(p), TWIN_SPACE_PRIVATE);
    expect_comma(p);
    twin_expr *place =
        twin_place_deref(p, at, twin_expr_integer(p, twin_type_pointer(p->types, type), at, 0));
    do {
        place = twin_place_member(p, place, twin_parser_expect_name(p));
        while (twin_parser_accept(p, TWIN_TOKEN_LBRACKET)) {
            place = twin_place_subscript(p, at, place, twin_parse_expression(p));
            twin_parser_expect(p, TWIN_TOKEN_RBRACKET);
        }
    } while (twin_parser_accept(p, TWIN_TOKEN_DOT));
    twin_expr *offset = twin_convert(p, twin_place_address(p, at, place), p->types->size_type);
    uint64_t known;
    return twin_expr_known_integer(p, offset, &known)
               ? twin_expr_integer(p, offset->type, at, known)
               : offset;
}

static twin_expr *convert_components(twin_parser *p, const twin_token *at, twin_expr *value,
                                     const twin_type *type)
{
    if (!twin_type_is_arithmetic(value->type) || !twin_type_is_arithmetic(type) ||
        value->type->count != type->count) {
        twin_parser_error(p, at, "`%s` cannot be converted to `%s`",
                          twin_parser_spell(p, value->type), twin_parser_spell(p, type));
    }
    return twin_convert(p, value, twin_type_unqualified(p->types, type));
}

/* retyping: assignment ',' type-name, or type-name ',' assignment */
static twin_expr *parse_retyping(twin_parser *p, const twin_token *at, twin_keyword keyword)
{
    twin_expr *value;
    const twin_type *type;
    if (keyword != TWIN_KW_ASTYPE && keyword != TWIN_KW_CONVERTVECTOR) {
        type = twin_parse_type_name(p);
        expect_comma(p);
        value = parse_value(p);
    } else {
        value = parse_value(p);
        expect_comma(p);
        type = twin_parse_type_name(p);
    }
    const bool keeps_bits = keyword != TWIN_KW_CONVERTVECTOR && keyword != TWIN_KW_LIB_CONVERT;
    return keeps_bits ? twin_vector_bitcast(p, at, value, type)
                      : convert_components(p, at, value, type);
}

/* shuffle: assignment ',' assignment (',' constant)+, where -1 stands for any component */
static twin_expr *parse_shuffle(twin_parser *p, const twin_token *at)
{
    twin_stmt_list held = {0};
    twin_expr *sources[2], **parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < TWIN_COUNT(sources); i++) {
        twin_expr *value = parse_value(p);
        if (value->type->kind != TWIN_TYPE_VECTOR ||
            (i > 0 && !twin_type_same(value->type, sources[0]->type))) {
            twin_parser_error(p, value->at, "a shuffle takes two vectors of one type");
        }
        sources[i] = twin_expr_hold(p, value, &held);
        expect_comma(p);
    }
    const twin_type *type = sources[0]->type;
    do {
        const twin_expr *given = twin_parse_integer_constant(p);
        const uint64_t index = given->value.bits == UINT64_MAX ? 0 : given->value.bits;
        if (index >= 2 * type->count) {
            twin_parser_error(p, given->at, "this index is outside both vectors");
        }
        const uint8_t component = (uint8_t)(index % type->count);
        TWIN_PUSH(p->arena, parts, count,
                  twin_vector_select(p, at, sources[index / type->count], &component, 1));
    } while (twin_parser_accept(p, TWIN_TOKEN_COMMA));
    if (count == 1 || !twin_parser_is_width(count)) {
        twin_parser_error(p, at, "a vector has 2, 3, 4, 8 or 16 components");
    }
    return twin_expr_release(
        p, &held,
        twin_vector_build(p, twin_type_vector(p->types, type->scalar, count), at, parts, count));
}

/* nontemporal-store: assignment ',' assignment, a value and a pointer. The hint has no effect. */
static twin_expr *parse_nontemporal_store(twin_parser *p, const twin_token *at)
{
    twin_expr *value = parse_value(p);
    expect_comma(p);
    twin_token *equals = twin_arena_copy(p->arena, at, sizeof *at);
    equals->kind = TWIN_TOKEN_ASSIGN;
    return twin_operate_assign(p, equals, twin_place_deref(p, at, parse_value(p)), value);
}

/* choice: constant ',' assignment ',' assignment */
static twin_expr *parse_choice(twin_parser *p)
{
    const bool first = twin_parse_integer_constant(p)->value.bits != 0;
    expect_comma(p);
    twin_expr *yes = twin_parse_assignment(p);
    expect_comma(p);
    twin_expr *no = twin_parse_assignment(p);
    return first ? yes : no;
}

/* compatibility: type-name ',' type-name */
static twin_expr *parse_compatibility(twin_parser *p, const twin_token *at)
{
    const twin_type *a = twin_parse_type_name(p);
    expect_comma(p);
    return twin_expr_int(p, at, twin_type_same(a, twin_parse_type_name(p)));
}

/* Nothing for an infinity; for a NaN, a string that is not looked at. */
static twin_expr *parse_special_float(twin_parser *p, const twin_token *at, twin_keyword keyword)
{
    const bool is_nan = keyword == TWIN_KW_NAN || keyword == TWIN_KW_NANF;
    const bool is_double =
        (keyword == TWIN_KW_INF || keyword == TWIN_KW_NAN) && (p->has_double || p->in.library);
    size_t length;
    if (is_nan) {
        twin_parse_string_text(p, &length);
    }
    twin_expr *expr = twin_expr_integer(
        p, twin_type_scalar(p->types, is_double ? TWIN_SCALAR_DOUBLE : TWIN_SCALAR_FLOAT), at, 0);
    expr->value.real = is_nan ? NAN : INFINITY;
    return expr;
}

/* trait: type-name */
static twin_expr *parse_trait(twin_parser *p, const twin_token *at, twin_keyword keyword)
{
    const twin_type *type = twin_parse_type_name(p);
    const twin_scalar_info *info = &twin_scalars[type->scalar];
    if (keyword == TWIN_KW_LIB_COMPONENTS) {
        return twin_expr_int(p, at, type->count);
    }
    return twin_expr_int(p, at, keyword == TWIN_KW_LIB_IS_FLOAT ? info->is_float : info->is_signed);
}

static twin_expr *parse_operands(twin_parser *p, const twin_token *at, twin_keyword keyword)
{
    twin_const_value ignored;
    switch (keyword) {
    case TWIN_KW_SELECTION:
        return parse_selection(p, at);
    case TWIN_KW_OFFSETOF:
        return parse_offsetof(p, at);
    case TWIN_KW_SHUFFLEVECTOR:
        return parse_shuffle(p, at);
    case TWIN_KW_NONTEMPORAL_LOAD:
        return twin_convert_value(p, twin_place_deref(p, at, parse_value(p)));
    case TWIN_KW_NONTEMPORAL_STORE:
        return parse_nontemporal_store(p, at);
    case TWIN_KW_TYPES_COMPATIBLE:
        return parse_compatibility(p, at);
    case TWIN_KW_CHOOSE_EXPR:
        return parse_choice(p);
    case TWIN_KW_CONSTANT_P:
        return twin_expr_int(p, at, twin_constant_evaluate(p->arena, parse_value(p), &ignored));
    case TWIN_KW_INF:
    case TWIN_KW_INFF:
    case TWIN_KW_NAN:
    case TWIN_KW_NANF:
        return parse_special_float(p, at, keyword);
    case TWIN_KW_LIB_COMPONENTS:
    case TWIN_KW_LIB_IS_FLOAT:
    case TWIN_KW_LIB_IS_SIGNED:
        return parse_trait(p, at, keyword);
    default:
        return parse_retyping(p, at, keyword);
    }
}

/* The type that a name such as as_float4 stands for, or NULL. */
static const twin_type *reinterpreted_type(twin_parser *p, const twin_token *token)
{
    if (!twin_parser_is_name(p, token) || strncmp(token->name->text, "as_", 3) != 0 ||
        twin_scope_find(p, token->name)) {
        return NULL;
    }
    const char *text = token->name->text + 3;
    for (twin_scalar scalar = TWIN_SCALAR_CHAR; scalar < TWIN_SCALAR_COUNT; scalar++) {
        if (strcmp(text, twin_scalars[scalar].name) == 0) {
            const bool lacking = (scalar == TWIN_SCALAR_DOUBLE && !p->has_double) ||
                                 (scalar == TWIN_SCALAR_HALF && !p->has_half);
            return lacking && !p->in.library ? NULL : twin_type_scalar(p->types, scalar);
        }
    }
    const twin_name_binding *binding =
        twin_scope_find(p, twin_name_intern(p->diag->lexicon, text, strlen(text)));
    return binding && binding->kind == TWIN_BINDING_TYPEDEF &&
                   binding->namespace_id != TWIN_NAMESPACE_USER
               ? binding->type
               : NULL;
}

/* intrinsic: 'true' | 'false' | '__func__' | keyword '(' operands ')' | as_type '(' assignment ')'
 */
twin_expr *twin_parse_intrinsic(twin_parser *p)
{
    const twin_token *at = p->in.token;
    const twin_keyword keyword = twin_parser_keyword(p);
    /* Of type bool, so that `(uchar4)true` sets every bit (OpenCL C 1.2, 6.2.2). */
    if (twin_parser_accept_keyword(p, TWIN_KW_TRUE) ||
        twin_parser_accept_keyword(p, TWIN_KW_FALSE)) {
        return twin_expr_integer(p, twin_type_scalar(p->types, TWIN_SCALAR_BOOL), at,
                                 keyword == TWIN_KW_TRUE);
    }
    if (twin_parser_accept_keyword(p, TWIN_KW_FUNC)) {
        const char *name = p->in.body ? p->in.body->function->name : "";
        return twin_expr_string(p, at, name, strlen(name));
    }
    const twin_type *type = reinterpreted_type(p, at);
    if (!type && (keyword < TWIN_KW_SELECTION || keyword > TWIN_KW_NANF) &&
        (keyword < TWIN_KW_LIB_COMPONENTS || keyword > TWIN_KW_LIB_AS)) {
        return NULL;
    }
    twin_parser_take(p);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    twin_expr *expr =
        type ? twin_vector_bitcast(p, at, parse_value(p), type) : parse_operands(p, at, keyword);
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    return expr;
}
