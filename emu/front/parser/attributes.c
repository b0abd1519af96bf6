/* Attributes. Those that change neither a layout nor a result are passed over. */
#include "emu/front/parser/parser.h"

#include <string.h>

enum {
    LARGEST_USEFUL_ALIGNMENT = 16 /* of a bare `aligned`, as Clang has it for SPIR */
};

static void raise_alignment(twin_parser *p, twin_attributes *attributes, const twin_token *at,
                            uint64_t align)
{
    if ((align & (align - 1)) != 0 || align > TWIN_MAX_ALIGNMENT) {
        twin_parser_error(p, at, "an alignment must be a power of two, and at most %d",
                          TWIN_MAX_ALIGNMENT);
    }
    if (align > attributes->align) {
        attributes->align = align;
    }
}

/* '(' constant (',' constant)* ')' */
static void parse_positive(twin_parser *p, const twin_token *name, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        twin_parser_expect(p, i == 0 ? TWIN_TOKEN_LPAREN : TWIN_TOKEN_COMMA);
        const twin_token *at = p->in.token;
        values[i] = twin_parse_count(p, "an attribute's argument");
        if (values[i] == 0 || values[i] > UINT32_MAX) {
            twin_parser_error(p, at, "`%s` takes positive numbers of 32 bits", name->name->text);
        }
    }
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
}

/* One that is given again is listed once. */
static void list_for_kernel(twin_parser *p, twin_attributes *attributes, const char *name,
                            const char *arguments)
{
    const char *before = attributes->kernel_text;
    if (!before || !strstr(before, name)) {
        attributes->kernel_text = twin_arena_format(p->arena, "%s%s%s(%s)", before ? before : "",
                                                    before ? " " : "", name, arguments);
    }
}

static const char *sizes_text(twin_parser *p, const uint64_t sizes[3])
{
    return twin_arena_format(p->arena, "%u,%u,%u", (unsigned)sizes[0], (unsigned)sizes[1],
                             (unsigned)sizes[2]);
}

static bool parse_kernel_attribute(twin_parser *p, const twin_token *name, twin_attributes *out)
{
    const char *word = name->name->text;
    uint64_t sizes[3];
    if (twin_attribute_is(word, "reqd_work_group_size")) {
        parse_positive(p, name, out->required_local, 3);
        list_for_kernel(p, out, "reqd_work_group_size", sizes_text(p, out->required_local));
    } else if (twin_attribute_is(word, "work_group_size_hint")) {
        parse_positive(p, name, sizes, 3);
        list_for_kernel(p, out, "work_group_size_hint", sizes_text(p, sizes));
    } else if (twin_attribute_is(word, "intel_reqd_sub_group_size")) {
        parse_positive(p, name, sizes, 1);
        out->required_sub_group = (uint32_t)sizes[0];
        list_for_kernel(p, out, "intel_reqd_sub_group_size",
                        twin_arena_format(p->arena, "%u", out->required_sub_group));
    } else if (twin_attribute_is(word, "vec_type_hint")) {
        twin_parser_expect(p, TWIN_TOKEN_LPAREN);
        const twin_type *type = twin_parse_type_name(p);
        twin_parser_expect(p, TWIN_TOKEN_RPAREN);
        if (!twin_type_is_arithmetic(type) || type->scalar == TWIN_SCALAR_BOOL) {
            twin_parser_error(p, name, "`vec_type_hint` takes a scalar or vector type");
        }
        list_for_kernel(p, out, "vec_type_hint", twin_type_bare_name(p->arena, type));
    } else {
        return false;
    }
    return true;
}

/* attribute: word ('(' arguments ')')? */
static void parse_attribute(twin_parser *p, twin_attributes *out)
{
    const twin_token *name = twin_parser_take(p);
    const char *word = name->name->text;
    if (twin_attribute_is(word, "aligned")) {
        uint64_t align = LARGEST_USEFUL_ALIGNMENT;
        if (twin_parser_at(p, TWIN_TOKEN_LPAREN)) {
            parse_positive(p, name, &align, 1);
        }
        raise_alignment(p, out, name, align);
    } else if (twin_attribute_is(word, "ext_vector_type")) {
        parse_positive(p, name, &out->vector_count, 1);
    } else if (twin_attribute_is(word, "vector_size")) {
        parse_positive(p, name, &out->vector_bytes, 1);
    } else if (twin_attribute_is(word, "packed")) {
        out->packed = true;
    } else if (twin_attribute_is(word, "may_alias")) {
        out->may_alias = true;
    } else if (twin_attribute_is(word, "overloadable")) {
        out->overloadable = true;
    } else if (twin_attribute_is(word, "always_inline")) {
        out->always_inline = true;
    } else if (!parse_kernel_attribute(p, name, out) && twin_parser_at(p, TWIN_TOKEN_LPAREN)) {
        twin_parser_skip_group(p, TWIN_TOKEN_LPAREN);
    }
}

/* attributes: ('__attribute__' '(' '(' attribute? (',' attribute?)* ')' ')')* */
void twin_parse_attributes(twin_parser *p, twin_attributes *attributes)
{
    while (twin_parser_accept_keyword(p, TWIN_KW_ATTRIBUTE)) {
        twin_parser_descend(p);
        twin_parser_expect(p, TWIN_TOKEN_LPAREN);
        twin_parser_expect(p, TWIN_TOKEN_LPAREN);
        do {
            if (twin_parser_at(p, TWIN_TOKEN_NAME)) {
                parse_attribute(p, attributes);
            }
        } while (twin_parser_accept(p, TWIN_TOKEN_COMMA));
        twin_parser_expect(p, TWIN_TOKEN_RPAREN);
        twin_parser_expect(p, TWIN_TOKEN_RPAREN);
        twin_parser_ascend(p);
    }
}

/* alignas: '_Alignas' '(' (type-name | constant) ')' */
void twin_parse_alignas(twin_parser *p, twin_attributes *attributes)
{
    const twin_token *at = twin_parser_take(p);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    const uint64_t align = twin_parser_starts_type(p, p->in.token)
                               ? twin_type_align(twin_parse_type_name(p))
                               : twin_parse_count(p, "an alignment");
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    raise_alignment(p, attributes, at, align);
}

/* Makes the vector that the attributes ask for, if any, and takes the request out of them. */
const twin_type *twin_attributes_apply(twin_parser *p, twin_attributes *attributes,
                                       const twin_type *type, const twin_token *at)
{
    uint64_t count = attributes->vector_count;
    if (!count && !attributes->vector_bytes) {
        return type;
    }
    if (type->kind != TWIN_TYPE_SCALAR || type->scalar == TWIN_SCALAR_BOOL) {
        twin_parser_error(p, at, "there are no vectors of `%s`", twin_parser_spell(p, type));
    }
    if (!count && attributes->vector_bytes % twin_type_size(type) == 0) {
        count = attributes->vector_bytes / twin_type_size(type);
    }
    if (count == 1 || !twin_parser_is_width(count)) {
        twin_parser_error(p, at, "a vector has 2, 3, 4, 8 or 16 components");
    }
    attributes->vector_count = attributes->vector_bytes = 0;
    return twin_qualifiers_apply(p, type, twin_type_vector(p->types, type->scalar, count), at);
}
