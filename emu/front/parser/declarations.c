/* Declarations, in any scope, and typedefs among them. */
#include "emu/front/parser/parser.h"

/* static-assert: '_Static_assert' '(' constant (',' string)? ')' ';' */
void twin_parse_static_assert(twin_parser *p)
{
    const twin_token *at = twin_parser_take(p);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    const bool holds = twin_parse_integer_constant(p)->value.bits != 0;
    size_t length = 0;
    const char *why =
        twin_parser_accept(p, TWIN_TOKEN_COMMA) ? twin_parse_string_text(p, &length) : "";
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
    twin_phrase_add(p, TWIN_SYNTAX_DECLARATION, at);
    if (!holds) {
        twin_parser_error(p, at, "static assertion failed%s%s", length ? ": " : "", why);
    }
}

static void declare_typedef(twin_parser *p, const twin_declarator *declarator)
{
    twin_name *name = declarator->name->name;
    twin_type *type = twin_type_copy(p->types, declarator->type);
    const twin_name_binding *earlier = twin_scope_find(p, name);
    if (twin_scope_is_innermost(p, earlier) && earlier->kind == TWIN_BINDING_TYPEDEF) {
        if (!twin_type_same(earlier->type, type) || earlier->type->qualifiers != type->qualifiers) {
            twin_parser_error(p, declarator->at, "`%s` already names another type", name->text);
        }
        return;
    }
    type->alias = name->text;
    type->may_alias |= declarator->attributes.may_alias;
    if (declarator->attributes.align) {
        type->forced_align = declarator->attributes.align;
    }
    if (type->record && !type->record->typedef_name) {
        type->record->typedef_name = name->text;
    }
    twin_scope_bind_new(p, declarator->name, TWIN_BINDING_TYPEDEF)->type = type;
}

/* True where a function's body followed, which ends the declaration. */
static bool declare(twin_parser *p, const twin_specifiers *specifiers, twin_stmt_list *list)
{
    const twin_token *first = p->in.cursor;
    twin_declarator declarator;
    twin_parse_named_declarator(p, specifiers, &declarator);
    if (specifiers->storage == TWIN_KW_TYPEDEF) {
        declare_typedef(p, &declarator);
        twin_phrase_declare(p, first, &declarator, declarator.type, NULL);
    } else if (declarator.type->kind == TWIN_TYPE_FUNCTION) {
        twin_function *function = twin_declare_function(p, specifiers, &declarator);
        twin_phrase_declare(p, first, &declarator, declarator.type, function);
        if (twin_parser_at(p, TWIN_TOKEN_LBRACE)) {
            twin_define_function(p, function, &declarator);
            return true;
        }
    } else {
        twin_var *var = twin_declare_variable(p, specifiers, &declarator);
        twin_phrase_declare(p, first, &declarator, var->type, var);
        if (var->storage != TWIN_STORAGE_STATIC) {
            twin_stmt_add(p, list, TWIN_STMT_DECLARE, specifiers->first)->var = var;
        }
    }
    return false;
}

/* declaration: specifiers (declarator ('=' initialiser)? (',' ...)*)? ';'
 *            | specifiers declarator block
 *            | static-assert */
void twin_parse_declaration(twin_parser *p, twin_stmt_list *list)
{
    if (twin_parser_keyword(p) == TWIN_KW_STATIC_ASSERT) {
        twin_parse_static_assert(p);
        return;
    }
    twin_specifiers specifiers;
    twin_parse_specifiers(p, &specifiers);
    if (twin_parser_accept(p, TWIN_TOKEN_SEMICOLON)) {
        twin_phrase_add(p, TWIN_SYNTAX_DECLARATION, specifiers.first);
        return;
    }
    twin_stmt_list declared = {0};
    do {
        if (declare(p, &specifiers, &declared)) {
            twin_phrase_add(p, TWIN_SYNTAX_FUNCTION, specifiers.first);
            return;
        }
    } while (twin_parser_accept(p, TWIN_TOKEN_COMMA));
    twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
    twin_phrase_add(p, TWIN_SYNTAX_DECLARATION, specifiers.first);
    for (twin_stmt *stmt = declared.first; stmt; stmt = stmt->next) {
        stmt->last = p->in.previous;
        twin_stmt_append(list, stmt);
    }
}
