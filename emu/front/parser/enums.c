/* Enumerations. As in GNU C, their values may be of any integer type. */
#include "emu/front/parser/parser.h"

typedef struct value_range {
    int64_t lowest;
    uint64_t highest;
} value_range;

static bool holds(twin_scalar scalar, value_range range)
{
    const bool is_signed = twin_scalars[scalar].is_signed;
    const uint64_t most = UINT64_MAX >> (64 - twin_scalars[scalar].size * 8 + is_signed);
    return range.highest <= most && range.lowest >= (is_signed ? -(int64_t)most - 1 : 0);
}

/* The first type from `smallest` on that holds the range, unsigned if it can be. */
static twin_scalar type_for(value_range range, twin_scalar smallest)
{
    twin_scalar scalar = range.lowest < 0 ? smallest : smallest + 1;
    while (scalar < TWIN_SCALAR_LONG && !holds(scalar, range)) {
        scalar += 2;
    }
    return scalar;
}

static value_range range_of(twin_scalar scalar, twin_number number)
{
    const bool negative = twin_scalars[scalar].is_signed && (int64_t)number.bits < 0;
    return negative ? (value_range){(int64_t)number.bits, 0} : (value_range){0, number.bits};
}

/* enumerator: name attributes ('=' constant)? */
static twin_name_binding *parse_enumerator(twin_parser *p, const twin_name_binding *previous)
{
    const twin_token *name = twin_parser_expect_name(p);
    twin_attributes ignored = {0};
    twin_parse_attributes(p, &ignored);
    twin_scalar scalar = TWIN_SCALAR_LONG;
    twin_number number = {.bits = previous ? previous->number.bits + 1 : 0};
    if (twin_parser_accept(p, TWIN_TOKEN_ASSIGN)) {
        const twin_expr *value = twin_parse_integer_constant(p);
        scalar = value->type->scalar;
        number = value->value;
    } else if (previous && previous->type->scalar == TWIN_SCALAR_ULONG) {
        scalar = TWIN_SCALAR_ULONG;
    }
    const bool is_int = holds(TWIN_SCALAR_INT, range_of(scalar, number));
    twin_name_binding *binding = twin_scope_bind_new(p, name, TWIN_BINDING_NUMBER);
    binding->type = twin_type_scalar(p->types, is_int ? TWIN_SCALAR_INT : scalar);
    binding->number = number;
    twin_phrase *phrase = twin_phrase_add(p, TWIN_SYNTAX_ENUMERATOR, name);
    if (phrase) {
        phrase->symbol.owner = binding;
    }
    return binding;
}

/* enumerators: '{' enumerator (',' enumerator)* ','? '}' attributes */
const twin_type *twin_parse_enumerators(twin_parser *p, const twin_type *declared,
                                        twin_attributes *attributes)
{
    value_range all = {0, 0};
    twin_name_binding *last = NULL, **wide = NULL;
    size_t wide_count = 0;
    const twin_token *brace = twin_parser_take(p);
    do {
        last = parse_enumerator(p, last);
        const value_range one = range_of(last->type->scalar, last->number);
        all.lowest = one.lowest < all.lowest ? one.lowest : all.lowest;
        all.highest = one.highest > all.highest ? one.highest : all.highest;
        if (last->type->scalar != TWIN_SCALAR_INT) {
            TWIN_PUSH(p->arena, wide, wide_count, last);
        }
    } while (twin_parser_accept(p, TWIN_TOKEN_COMMA) && !twin_parser_at(p, TWIN_TOKEN_RBRACE));
    twin_parser_expect(p, TWIN_TOKEN_RBRACE);
    twin_phrase_add(p, TWIN_SYNTAX_ENUM, brace);
    twin_parse_attributes(p, attributes);

    twin_type *type = twin_type_copy(p->types, declared);
    type->scalar = type_for(all, attributes->packed ? TWIN_SCALAR_CHAR : TWIN_SCALAR_INT);
    type->forced_align = attributes->align;
    for (size_t i = 0; i < wide_count; i++) {
        wide[i]->type = twin_type_scalar(p->types, type->scalar);
    }
    return type;
}
