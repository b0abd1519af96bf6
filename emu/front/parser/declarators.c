/* Declarators: the pointers, arrays and parameter lists round a name. */
#include "emu/front/parser/parser.h"

/* One step from a type to another. They are listed in the order in which they apply. */
typedef struct derivation {
    twin_token_kind kind; /* `*`, `^`, `[` or `(` */
    const twin_token *at;
    twin_type qualifiers;
    size_t count; /* of elements or parameters */
    bool unsized, variadic;
    twin_var **params;
    struct derivation *next;
} derivation;

void twin_require_complete(twin_parser *p, const twin_type *type, const twin_token *at)
{
    if (!twin_type_is_complete(type)) {
        twin_parser_error(p, at, "the type `%s` is incomplete",
                          twin_parser_spell(p, twin_type_unqualified(p->types, type)));
    }
}

void twin_require_depth(twin_parser *p, uint32_t depth, const twin_token *at)
{
    if (depth > TWIN_MAX_TYPE_DEPTH) {
        twin_parser_error(p, at, "this type is nested deeper than the limit of %d",
                          TWIN_MAX_TYPE_DEPTH);
    }
}

/* Without the extension, half is only a format in memory (OpenCL C 1.2, 6.1.1.1). */
void twin_require_half(twin_parser *p, const twin_type *type, const twin_token *at)
{
    type = twin_type_element(type);
    if (type->kind == TWIN_TYPE_SCALAR && type->scalar == TWIN_SCALAR_HALF && !p->in.half_enabled) {
        twin_parser_error(p, at, "a `half` value needs %s",
                          p->has_half ? "`#pragma OPENCL EXTENSION cl_khr_fp16 : enable`"
                                      : "cl_khr_fp16, which this device lacks");
    }
}

static bool is_image_or_sampler(const twin_type *type)
{
    return type->kind == TWIN_TYPE_IMAGE || type->kind == TWIN_TYPE_SAMPLER;
}

static const twin_type *derive_pointer(twin_parser *p, const twin_type *base, const twin_token *at)
{
    if (base->kind == TWIN_TYPE_FUNCTION) {
        twin_parser_error(p, at, "OpenCL C has no pointers to functions");
    }
    if (is_image_or_sampler(base)) {
        twin_parser_error(p, at, "there are no pointers to `%s`", base->keyword);
    }
    if (!base->has_space) {
        base = twin_type_in_space(p->types, base,
                                  p->has_generic ? TWIN_SPACE_GENERIC : TWIN_SPACE_PRIVATE);
    }
    return twin_type_pointer(p->types, base);
}

const twin_type *twin_derive_array(twin_parser *p, const twin_type *element, uint64_t count,
                                   const twin_token *at)
{
    if (element->kind == TWIN_TYPE_FUNCTION || is_image_or_sampler(element)) {
        twin_parser_error(p, at, "there are no arrays of `%s`", twin_parser_spell(p, element));
    }
    twin_require_complete(p, element, at);
    const uint64_t size = twin_type_size(element);
    if (count > TWIN_MAX_OBJECT_BYTES / (size ? size : 1)) {
        twin_parser_error(p, at, "this type is larger than the limit of 1 TiB");
    }
    if (p->types->address_bits == 32 && count * size > UINT32_MAX) {
        twin_parser_error(p, at, "this array is too large for 32 address bits");
    }
    return twin_type_array(p->types, element, count);
}

static const twin_type *derive_function(twin_parser *p, const twin_type *result,
                                        const derivation *step)
{
    if (result->kind == TWIN_TYPE_ARRAY || result->kind == TWIN_TYPE_FUNCTION ||
        is_image_or_sampler(result)) {
        twin_parser_error(p, step->at, "a function cannot return `%s`",
                          twin_parser_spell(p, result));
    }
    if (result->has_space) {
        twin_parser_error(p, step->at, "a function's result cannot have an address space");
    }
    twin_require_half(p, result, step->at);
    twin_type *type = TWIN_NEW(p->arena, twin_type);
    *type = (twin_type){.kind = TWIN_TYPE_FUNCTION,
                        .base = twin_type_unqualified(p->types, result),
                        .count = step->count,
                        .params = TWIN_NEW_ARRAY(p->arena, const twin_type *, step->count),
                        .variadic = step->variadic,
                        .depth = result->depth + 1};
    for (size_t i = 0; i < step->count; i++) {
        type->params[i] = twin_type_unqualified(p->types, step->params[i]->type);
    }
    return type;
}

static const twin_type *derive_block(twin_parser *p, const twin_type *function,
                                     const twin_token *at)
{
    if (p->options->c_version < 200 || function->kind != TWIN_TYPE_FUNCTION) {
        twin_parser_error(p, at, "`^` declares a block, which needs a function type and CL2.0");
    }
    twin_type *type = twin_names_opaque(p, "block");
    type->base = function->base;
    return type;
}

static const twin_type *derive(twin_parser *p, const twin_type *type, const derivation *step)
{
    twin_require_depth(p, twin_type_depth(type) + 1, step->at);
    if (step->kind == TWIN_TOKEN_LPAREN) {
        return derive_function(p, type, step);
    }
    if (step->kind == TWIN_TOKEN_LBRACKET) {
        twin_type *array =
            twin_type_copy(p->types, twin_derive_array(p, type, step->count, step->at));
        array->unsized = step->unsized;
        return array;
    }
    type = step->kind == TWIN_TOKEN_STAR ? derive_pointer(p, type, step->at)
                                         : derive_block(p, type, step->at);
    return twin_qualifiers_apply(p, &step->qualifiers, type, step->at);
}

static derivation *start_step(twin_parser *p)
{
    derivation *step = TWIN_NEW(p->arena, derivation);
    step->at = twin_parser_take(p);
    step->kind = step->at->kind;
    return step;
}

/* parameter: specifiers declarator. NULL for a bare `void`. */
static twin_var *parse_parameter(twin_parser *p, bool is_first)
{
    twin_specifiers specifiers;
    twin_declarator declarator;
    twin_parse_specifiers(p, &specifiers);
    if ((specifiers.storage && specifiers.storage != TWIN_KW_REGISTER) || specifiers.is_inline) {
        twin_parser_error(p, specifiers.first, "a parameter cannot have a storage class");
    }
    const twin_token *first = p->in.cursor;
    twin_parse_declarator(p, &specifiers, &declarator);
    const twin_type *type = declarator.type;
    if (type->kind == TWIN_TYPE_VOID) {
        if (!is_first || declarator.name || !twin_parser_at(p, TWIN_TOKEN_RPAREN)) {
            twin_parser_error(p, declarator.at, "a parameter cannot be `void`");
        }
        return NULL;
    }
    if (type->kind == TWIN_TYPE_ARRAY || type->kind == TWIN_TYPE_FUNCTION) {
        type = derive_pointer(p, type->kind == TWIN_TYPE_ARRAY ? type->base : type, declarator.at);
    }
    if (type->has_space && type->space != TWIN_SPACE_PRIVATE) {
        twin_parser_error(p, declarator.at, "a parameter is private, and cannot be `%s`",
                          twin_space_name(type->space));
    }
    twin_require_half(p, type, declarator.at);
    twin_var *var = twin_var_create(p, declarator.name, declarator.at,
                                    twin_type_in_space(p->types, type, TWIN_SPACE_PRIVATE));
    if (declarator.name) {
        twin_scope_bind_new(p, declarator.name, TWIN_BINDING_VAR)->var = var;
    }
    twin_phrase_declare(p, first, &declarator, var->type, var);
    twin_phrase_add(p, TWIN_SYNTAX_PARAMETER, specifiers.first);
    return var;
}

/* parameters: '(' (parameter (',' parameter)* (',' '...')?)? ')' */
static derivation *parse_parameters(twin_parser *p)
{
    derivation *step = start_step(p);
    twin_scope_open(p);
    for (bool more = !twin_parser_at(p, TWIN_TOKEN_RPAREN); more;) {
        if (twin_parser_accept(p, TWIN_TOKEN_ELLIPSIS)) {
            step->variadic = true;
            break;
        }
        if (step->count == TWIN_MAX_PARAMETERS) {
            twin_parser_error(p, p->in.token, "this is over the limit of %d parameters",
                              TWIN_MAX_PARAMETERS);
        }
        twin_var *param = parse_parameter(p, step->count == 0);
        if (param) {
            TWIN_PUSH(p->arena, step->params, step->count, param);
        }
        more = twin_parser_accept(p, TWIN_TOKEN_COMMA);
    }
    twin_scope_close(p);
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    return step;
}

/* length: '[' (qualifier | 'static')* constant? ']' */
static derivation *parse_length(twin_parser *p)
{
    derivation *step = start_step(p);
    while (twin_parse_qualifier(p, &step->qualifiers) ||
           twin_parser_accept_keyword(p, TWIN_KW_STATIC)) {
    }
    step->unsized = twin_parser_at(p, TWIN_TOKEN_RBRACKET);
    if (!step->unsized) {
        step->count = twin_parse_count(p, "an array's length");
    }
    twin_parser_expect(p, TWIN_TOKEN_RBRACKET);
    twin_phrase_add(p, TWIN_SYNTAX_LENGTH, step->at);
    return step;
}

/* Whether the `(` here groups a declarator, and starts no parameter list. */
static bool at_group(const twin_parser *p)
{
    const twin_token *next = twin_parser_peek(p, 1);
    return twin_parser_at(p, TWIN_TOKEN_LPAREN) && next->kind != TWIN_TOKEN_RPAREN &&
           next->kind != TWIN_TOKEN_ELLIPSIS && !twin_parser_starts_type(p, next);
}

/* steps: (('*' | '^') (qualifier | attributes)*)* (name | '(' steps ')')? (length | parameters)* */
static derivation *parse_steps(twin_parser *p, twin_declarator *out)
{
    derivation *first = NULL, **end = &first;
    twin_parser_descend(p);
    twin_parse_attributes(p, &out->attributes);
    while (twin_parser_at(p, TWIN_TOKEN_STAR) || twin_parser_at(p, TWIN_TOKEN_CARET)) {
        *end = start_step(p);
        do {
            twin_parse_attributes(p, &out->attributes);
        } while (twin_parse_qualifier(p, &(*end)->qualifiers));
        end = &(*end)->next;
    }
    if (twin_parser_is_name(p, p->in.token)) {
        out->at = out->name = twin_parser_take(p);
    } else if (at_group(p)) {
        twin_parser_take(p);
        *end = parse_steps(p, out);
        twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    }
    while (twin_parser_at(p, TWIN_TOKEN_LBRACKET) || twin_parser_at(p, TWIN_TOKEN_LPAREN)) {
        derivation *step =
            twin_parser_at(p, TWIN_TOKEN_LBRACKET) ? parse_length(p) : parse_parameters(p);
        step->next = *end;
        *end = step;
    }
    twin_parser_ascend(p);
    return first;
}

/* declarator: steps ('asm' '(' string ')')? attributes */
void twin_parse_declarator(twin_parser *p, const twin_specifiers *specifiers, twin_declarator *out)
{
    *out = (twin_declarator){.at = specifiers->first, .attributes = specifiers->attributes};
    const derivation *step = parse_steps(p, out);
    if (twin_parser_accept_keyword(p, TWIN_KW_ASM)) {
        twin_parser_skip_group(p, TWIN_TOKEN_LPAREN);
        out->attributes.renamed = true;
    }
    twin_parse_attributes(p, &out->attributes);
    out->type = twin_attributes_apply(p, &out->attributes, specifiers->type, out->at);
    for (; step; step = step->next) {
        out->type = derive(p, out->type, step);
        out->params = step->params;
    }
}

void twin_parse_named_declarator(twin_parser *p, const twin_specifiers *specifiers,
                                 twin_declarator *out)
{
    twin_parse_declarator(p, specifiers, out);
    if (!out->name) {
        twin_parser_expected(p, "a name");
    }
}

/* type-name: specifiers declarator, with no name */
const twin_type *twin_parse_type_name(twin_parser *p)
{
    twin_specifiers specifiers;
    twin_declarator declarator;
    twin_parse_specifiers(p, &specifiers);
    const twin_token *first = p->in.cursor;
    twin_parse_declarator(p, &specifiers, &declarator);
    twin_phrase_declare(p, first, &declarator, declarator.type, NULL);
    twin_phrase_add(p, TWIN_SYNTAX_TYPE_NAME, specifiers.first);
    if (declarator.name || specifiers.storage) {
        twin_parser_error(p, declarator.at, "expected only a type here");
    }
    return declarator.type;
}
