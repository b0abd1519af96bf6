/* #define and #undef (C99 6.10.3). */
#include "emu/front/pp/pp.h"

#include <string.h>

static uint32_t param_number(const twin_token *token)
{
    return token->kind == TWIN_TOKEN_NAME ? token->name->marks >> TWIN_MARK_PARAM_SHIFT : 0;
}

twin_name *twin_pp_read_macro_name(twin_pp *pp, const twin_token *directive)
{
    twin_token token;
    twin_lex_token(&pp->file->lexer, &token);
    if (token.kind != TWIN_TOKEN_NAME) {
        twin_diag_error(pp->diag, token.at, "expected a macro's name after #%s",
                        directive->name->text);
    }
    return token.name;
}

static void add_param(twin_pp *pp, twin_token_list *params, const twin_token *token)
{
    if (token->kind != TWIN_TOKEN_NAME) {
        twin_diag_error(pp->diag, token->at, "expected the name of a macro's parameter");
    }
    if (param_number(token)) {
        twin_diag_error(pp->diag, token->at, "the macro has two parameters named `%s`",
                        token->name->text);
    }
    twin_pp_list_add(pp, params, token);
    token->name->marks |= (uint32_t)params->count << TWIN_MARK_PARAM_SHIFT;
}

/* params: '(' ')' | '(' (name ',')* (name | name '...' | '...') ')' */
static void read_params(twin_pp *pp, twin_macro *macro, twin_token_list *params)
{
    twin_lexer *lexer = &pp->file->lexer;
    twin_token token;
    twin_lex_token(lexer, &token);
    do {
        twin_lex_token(lexer, &token);
        if (token.kind == TWIN_TOKEN_RPAREN && params->count == 0) {
            return;
        }
        if (token.kind == TWIN_TOKEN_ELLIPSIS) {
            macro->is_variadic = true;
            token.kind = TWIN_TOKEN_NAME;
            token.name = pp->va_args;
        }
        add_param(pp, params, &token);
        twin_lex_token(lexer, &token);
        if (token.kind == TWIN_TOKEN_ELLIPSIS && !macro->is_variadic) {
            macro->is_variadic = true;
            twin_lex_token(lexer, &token);
        }
    } while (token.kind == TWIN_TOKEN_COMMA && !macro->is_variadic);
    if (token.kind != TWIN_TOKEN_RPAREN) {
        twin_diag_error(pp->diag, token.at, "expected `)` after the macro's parameters");
    }
    macro->param_count = (uint32_t)params->count;
}

static void classify(const twin_macro *macro, twin_token *token)
{
    if (param_number(token)) {
        token->length = param_number(token) - 1;
        token->kind = TWIN_PP_PARAM;
    } else if (token->kind == TWIN_TOKEN_HASH_HASH) {
        token->kind = TWIN_PP_PASTE;
    } else if (token->kind == TWIN_TOKEN_HASH && macro->is_function) {
        token->kind = TWIN_PP_STRINGIFY;
    }
}

static void check_paste_ends(twin_pp *pp, const twin_token *items, size_t count)
{
    if (count && (items->kind == TWIN_PP_PASTE || items[count - 1].kind == TWIN_PP_PASTE)) {
        twin_diag_error(pp->diag, items[items->kind == TWIN_PP_PASTE ? 0 : count - 1].at,
                        "## needs a token on each side");
    }
}

static void read_va_opt(twin_pp *pp, const twin_macro *macro, twin_token_list *body)
{
    const size_t start = body->count;
    const twin_pos at = body->items[start - 1].at;
    twin_token token;
    twin_lex_token(&pp->file->lexer, &token);
    if (token.kind != TWIN_TOKEN_LPAREN) {
        twin_diag_error(pp->diag, token.at, "expected `(` after __VA_OPT__");
    }
    for (size_t depth = 1;;) {
        twin_lex_token(&pp->file->lexer, &token);
        if (token.kind == TWIN_TOKEN_END || twin_pp_is(&token, pp->va_opt)) {
            twin_diag_error(pp->diag, at, "this __VA_OPT__ is not closed");
        }
        depth += token.kind == TWIN_TOKEN_LPAREN;
        depth -= token.kind == TWIN_TOKEN_RPAREN;
        if (depth == 0) {
            break;
        }
        classify(macro, &token);
        twin_pp_list_add(pp, body, &token);
    }
    check_paste_ends(pp, body->items + start, body->count - start);
    if (body->items[body->count - 1].kind == TWIN_PP_STRINGIFY) {
        twin_diag_error(pp->diag, token.at, "expected a macro's parameter after #");
    }
    body->items[start - 1].kind = TWIN_PP_VA_OPT;
    body->items[start - 1].length = (uint32_t)(body->count - start);
}

static void check_body(twin_pp *pp, twin_macro *macro, const twin_token_list *body)
{
    macro->is_plain = !macro->is_function;
    for (size_t i = 0; i < body->count; i++) {
        const int next = i + 1 < body->count ? body->items[i + 1].kind : TWIN_TOKEN_END;
        if (body->items[i].kind == TWIN_PP_STRINGIFY && next != TWIN_PP_PARAM &&
            next != TWIN_PP_VA_OPT) {
            twin_diag_error(pp->diag, body->items[i].at, "expected a macro's parameter after #");
        }
        if (body->items[i].kind == TWIN_PP_PASTE) {
            macro->is_plain = false;
        }
    }
}

static void read_body(twin_pp *pp, twin_macro *macro)
{
    twin_token_list *body = twin_pp_list_take(pp);
    twin_token token;
    for (twin_lex_token(&pp->file->lexer, &token); token.kind != TWIN_TOKEN_END;
         twin_lex_token(&pp->file->lexer, &token)) {
        classify(macro, &token);
        twin_pp_list_add(pp, body, &token);
        if (macro->is_variadic && twin_pp_is(&token, pp->va_opt)) {
            read_va_opt(pp, macro, body);
        }
    }
    check_paste_ends(pp, body->items, body->count);
    check_body(pp, macro, body);
    body->items->flags = 0;
    macro->body = twin_arena_copy(pp->arena, body->items, body->count * sizeof token);
    macro->body_count = (uint32_t)body->count;
    twin_pp_list_give(pp, body);
}

static bool same_token(const twin_token *a, const twin_token *b)
{
    return a->kind == b->kind && a->flags == b->flags && a->length == b->length &&
           (a->kind >= TWIN_PP_PARAM || memcmp(a->text, b->text, a->length) == 0);
}

static bool same_macro(const twin_macro *a, const twin_macro *b)
{
    if (a->is_function != b->is_function || a->is_variadic != b->is_variadic ||
        a->param_count != b->param_count || a->body_count != b->body_count) {
        return false;
    }
    for (uint32_t i = 0; i < a->body_count; i++) {
        if (!same_token(&a->body[i], &b->body[i])) {
            return false;
        }
    }
    return true;
}

/* Clang reads its own header after the command line, so there -D and -U cannot change M_PI. */
static bool prelude_prevails(const twin_pp *pp, const twin_name *name)
{
    return pp->stage == TWIN_PP_OPTIONS && name->macro && name->macro->in_prelude;
}

static void set_macro(twin_pp *pp, twin_name *name, twin_macro *macro)
{
    if (pp->stage < TWIN_PP_OPTIONS) {
        name->marks |= TWIN_MARK_PREDEFINED;
    } else if (name->marks & TWIN_MARK_PREDEFINED) {
        name->marks &= ~(uint32_t)TWIN_MARK_PREDEFINED;
        TWIN_PUSH(pp->arena, pp->out->displaced, pp->out->displaced_count, name);
    }
    name->macro = macro;
}

/* Redefining one of our own macros is silent, since a device may spell it as the user does. */
static void install(twin_pp *pp, twin_name *name, twin_macro *macro)
{
    const twin_macro *old = name->macro;
    if (prelude_prevails(pp, name)) {
        return;
    }
    if (old && old->at && !twin_pos_is_builtin(pp->lexicon, old->at) && !same_macro(old, macro)) {
        const twin_place place = twin_pos_place(pp->lexicon, old->at);
        twin_diag_warning(pp->diag, macro->at, "the macro `%s` was defined differently at %s:%u",
                          name->text, place.file, place.line);
    }
    set_macro(pp, name, macro);
    name->marks |= TWIN_MARK_DEFINED;
}

void twin_pp_define(twin_pp *pp, const twin_token *directive)
{
    const twin_lexer *lexer = &pp->file->lexer;
    twin_name *name = twin_pp_read_macro_name(pp, directive);
    twin_macro *macro = TWIN_NEW(pp->arena, twin_macro);
    macro->at = lexer->base + (twin_pos)(lexer->next - lexer->text) - name->length;
    macro->in_prelude = pp->stage == TWIN_PP_PRELUDE;
    macro->is_function = *lexer->next == '(';
    if (strcmp(name->text, "defined") == 0) {
        twin_diag_error(pp->diag, macro->at, "`defined` cannot be the name of a macro");
    }

    twin_token_list *params = twin_pp_list_take(pp);
    if (macro->is_function) {
        read_params(pp, macro, params);
    }
    read_body(pp, macro);
    for (size_t i = 0; i < params->count; i++) {
        params->items[i].name->marks &= (1U << TWIN_MARK_PARAM_SHIFT) - 1;
    }
    twin_pp_list_give(pp, params);
    install(pp, name, macro);
}

void twin_pp_undefine(twin_pp *pp, const twin_token *directive)
{
    twin_name *name = twin_pp_read_macro_name(pp, directive);
    if (!prelude_prevails(pp, name)) {
        set_macro(pp, name, NULL);
    }
}
