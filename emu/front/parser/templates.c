/* The types and statements that only the built-in library has: see emu/builtins/README.md. */
#include "emu/front/parser/parser.h"

static twin_scalar integer_of_size(twin_scalar scalar, bool is_signed)
{
    twin_scalar integer = TWIN_SCALAR_CHAR;
    while (twin_scalars[integer].size != twin_scalars[scalar].size) {
        integer++;
    }
    return is_signed ? integer : integer + 1;
}

/* library-type: keyword '(' type-name (',' (constant | type-name))? ')' */
const twin_type *twin_parse_library_type(twin_parser *p)
{
    const twin_keyword keyword = twin_parser_keyword(p);
    const twin_token *at = twin_parser_take(p);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    const twin_type *type = twin_parse_type_name(p);
    twin_scalar scalar = type->scalar;
    uint64_t count = 1;
    if (keyword == TWIN_KW_LIB_VECTOR || keyword == TWIN_KW_LIB_LIKE) {
        twin_parser_expect(p, TWIN_TOKEN_COMMA);
        count = keyword == TWIN_KW_LIB_LIKE ? twin_parse_type_name(p)->count
                                            : twin_parse_count(p, "a width");
    } else if (keyword == TWIN_KW_LIB_SIGNED_OF || keyword == TWIN_KW_LIB_UNSIGNED_OF) {
        scalar = integer_of_size(scalar, keyword == TWIN_KW_LIB_SIGNED_OF);
        count = type->count;
    }
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    if (!twin_parser_is_width(count)) {
        twin_parser_error(p, at, "a vector has 2, 3, 4, 8 or 16 components");
    }
    return twin_type_vector(p->types, scalar, count);
}

static void parse_or_skip_block(twin_parser *p, twin_stmt_list *list, bool wanted)
{
    if (wanted) {
        twin_stmt_append(list, twin_parse_block(p, true));
    } else {
        twin_parser_skip_group(p, TWIN_TOKEN_LBRACE);
    }
}

/* library-if: '__if' '(' constant ')' block ('else' (library-if | block))? */
void twin_parse_library_if(twin_parser *p, twin_stmt_list *list)
{
    bool chosen = false;
    while (twin_parser_accept_keyword(p, TWIN_KW_LIB_IF)) {
        twin_parser_expect(p, TWIN_TOKEN_LPAREN);
        const bool holds = twin_parse_integer_constant(p)->value.bits != 0;
        twin_parser_expect(p, TWIN_TOKEN_RPAREN);
        parse_or_skip_block(p, list, holds && !chosen);
        chosen |= holds;
        if (!twin_parser_accept_keyword(p, TWIN_KW_ELSE)) {
            return;
        }
    }
    parse_or_skip_block(p, list, !chosen);
}

/* library-repeat: '__repeat' '(' name ',' constant ')' block */
void twin_parse_library_repeat(twin_parser *p, twin_stmt_list *list)
{
    twin_parser_take(p);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    const twin_token *name = twin_parser_expect_name(p);
    twin_parser_expect(p, TWIN_TOKEN_COMMA);
    const uint64_t count = twin_parse_count(p, "a count");
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);

    const twin_token *block = p->in.cursor;
    twin_scope_open(p);
    twin_name_binding *counter = twin_scope_bind(p, name->name, TWIN_BINDING_NUMBER);
    counter->type = twin_type_scalar(p->types, TWIN_SCALAR_INT);
    do {
        twin_parser_seek(p, block);
        parse_or_skip_block(p, list, count > 0);
    } while (++counter->number.bits < count);
    twin_scope_close(p);
}
