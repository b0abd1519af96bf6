/* Lvalues: what pointers, members and subscripts lead to, and what may be done with it. */
#include "emu/front/parser/parser.h"

twin_expr *twin_place_deref(twin_parser *p, const twin_token *at, twin_expr *pointer)
{
    pointer = twin_convert_value(p, pointer);
    if (pointer->type->kind != TWIN_TYPE_POINTER) {
        twin_parser_error(p, at, "`%s` is not a pointer", twin_parser_spell(p, pointer->type));
    }
    twin_expr *place = twin_expr_unary(p, TWIN_EXPR_DEREF, pointer->type->base, at, pointer);
    place->is_lvalue = true;
    return place;
}

twin_expr *twin_place_address(twin_parser *p, const twin_token *at, twin_expr *place)
{
    if (!place->is_lvalue) {
        twin_parser_error(p, at, "this value has no address");
    }
    if (place->kind == TWIN_EXPR_SWIZZLE || place->kind == TWIN_EXPR_COMPONENT) {
        twin_parser_error(p, at, "a vector's components have no address");
    }
    if (place->type->kind == TWIN_TYPE_IMAGE || place->type->kind == TWIN_TYPE_SAMPLER) {
        twin_parser_error(p, at, "there are no pointers to `%s`", place->type->keyword);
    }
    if (place->kind == TWIN_EXPR_DEREF) {
        return place->a;
    }
    twin_require_depth(p, place->type->depth + 1, at);
    const twin_expr *root = place;
    while (root->kind == TWIN_EXPR_MEMBER) {
        root = root->a;
    }
    if (root->kind == TWIN_EXPR_VAR || root->kind == TWIN_EXPR_LITERAL) {
        root->var->address_taken = true;
    }
    return twin_expr_unary(p, TWIN_EXPR_ADDRESS, twin_type_pointer(p->types, place->type), at,
                           place);
}

/* A part of an lvalue is an lvalue, with the qualifiers and the space of the whole. */
twin_expr *twin_place_part(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                           const twin_token *at, twin_expr *whole)
{
    if (whole->is_lvalue) {
        type = twin_type_qualified(p->types, type, whole->type->qualifiers);
        type = twin_type_in_space(p->types, type, whole->type->space);
    } else if (type->kind == TWIN_TYPE_ARRAY) {
        type = twin_type_in_space(p->types, type, TWIN_SPACE_PRIVATE);
    } else {
        type = twin_type_unqualified(p->types, type);
    }
    twin_expr *part = twin_expr_unary(p, kind, type, at, whole);
    part->is_lvalue = whole->is_lvalue;
    return part;
}

twin_expr *twin_place_member(twin_parser *p, twin_expr *whole, const twin_token *name)
{
    if (whole->type->kind == TWIN_TYPE_VECTOR) {
        return twin_vector_swizzle(p, whole, name);
    }
    const twin_member *member;
    do {
        member = twin_record_find(p, whole->type, name);
        whole = twin_place_part(p, TWIN_EXPR_MEMBER, member->type, name, whole);
        whole->member = member;
    } while (!member->name[0]);
    return whole;
}

twin_expr *twin_place_subscript(twin_parser *p, const twin_token *at, twin_expr *a, twin_expr *b)
{
    b = twin_convert_value(p, b);
    const bool has_components =
        a->type->kind == TWIN_TYPE_VECTOR || (p->in.library && a->type->kind == TWIN_TYPE_SCALAR);
    if (!has_components) {
        a = twin_convert_value(p, a);
    }
    const twin_expr *index = has_components || a->type->kind == TWIN_TYPE_POINTER ? b : a;
    if (index == a && b->type->kind != TWIN_TYPE_POINTER) {
        twin_parser_error(p, at, "`%s` is not an array, a pointer or a vector",
                          twin_parser_spell(p, a->type));
    }
    if (!twin_type_is_scalar_integer(index->type)) {
        twin_parser_error(p, index->at, "a subscript must be an integer, not `%s`",
                          twin_parser_spell(p, index->type));
    }
    if (has_components) {
        return twin_vector_subscript(p, at, a, b);
    }
    return twin_place_deref(p, at, twin_operate_binary(p, at, TWIN_TOKEN_PLUS, a, b));
}

static bool repeats_component(const twin_expr *swizzle)
{
    unsigned seen = 0;
    for (size_t i = 0; i < swizzle->type->count; i++) {
        if (seen >> swizzle->components[i] & 1) {
            return true;
        }
        seen |= 1U << swizzle->components[i];
    }
    return false;
}

/* Why a place cannot be written, or NULL. */
static const char *protection(const twin_expr *place)
{
    const twin_type *type = place->type;
    if (!place->is_lvalue) {
        return "it is not an lvalue";
    }
    if (type->space == TWIN_SPACE_CONSTANT) {
        return "it is in the constant address space";
    }
    if ((type->qualifiers & TWIN_CONST) ||
        (type->kind == TWIN_TYPE_RECORD && type->record->has_const_member)) {
        return "it is `const`";
    }
    if (place->kind == TWIN_EXPR_SWIZZLE && repeats_component(place)) {
        return "it names a component twice";
    }
    switch (type->kind) {
    case TWIN_TYPE_ARRAY:
        return "it is an array";
    case TWIN_TYPE_IMAGE:
    case TWIN_TYPE_SAMPLER:
        return "it is an image or a sampler";
    case TWIN_TYPE_ATOMIC:
        return "it is atomic; use atomic_store()";
    default:
        return NULL;
    }
}

void twin_place_require_writable(twin_parser *p, const twin_token *at, const twin_expr *place)
{
    const char *why = protection(place);
    if (why) {
        twin_parser_error(p, at, "this cannot be assigned to: %s", why);
    }
    twin_require_complete(p, place->type, at);
    twin_require_half(p, place->type, at);
}
