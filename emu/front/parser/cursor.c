/* Moving through the tokens, and reporting errors at them. Pragmas take effect as they are passed,
 * and no grammar rule sees them. */
#include "emu/front/parser/parser.h"

#include <string.h>

static void enable_extension(twin_parser *p, const char *name, bool on)
{
    const bool all_off = !on && strcmp(name, "all") == 0;
    if (all_off || strcmp(name, "cl_khr_fp16") == 0) {
        p->in.half_enabled = on && p->has_half;
    }
    if (all_off || strcmp(name, "cl_khr_fp64") == 0) {
        p->in.double_enabled = on;
    }
    if (all_off || strcmp(name, "cl_clang_storage_class_specifiers") == 0) {
        p->in.storage_classes_enabled = on;
    }
}

static void apply_pragma(twin_parser *p, const twin_pragma *pragma)
{
    if (pragma->kind == TWIN_PRAGMA_EXTENSION) {
        enable_extension(p, pragma->name->text, pragma->value);
    } else if (pragma->kind == TWIN_PRAGMA_FP_CONTRACT) {
        p->in.contract = pragma->value;
    } else if (pragma->kind == TWIN_PRAGMA_PACK) {
        p->in.pack = pragma->value;
    }
}

static const twin_token *substituted(const twin_parser *p, const twin_token *token)
{
    for (size_t i = 0; i < p->in.substitution_count; i++) {
        if (token->name == p->in.substitutions[i].name) {
            return p->in.substitutions[i].token;
        }
    }
    return token;
}

void twin_parser_seek(twin_parser *p, const twin_token *token)
{
    for (; token->kind == TWIN_TOKEN_PRAGMA; token++) {
        apply_pragma(p, token->pragma);
    }
    p->in.cursor = token;
    p->in.token = substituted(p, token);
}

const twin_token *twin_parser_take(twin_parser *p)
{
    const twin_token *token = p->in.token;
    if (token->kind != TWIN_TOKEN_END) {
        p->in.previous = p->in.cursor;
        twin_parser_seek(p, p->in.cursor + 1);
    }
    return token;
}

const twin_token *twin_parser_peek(const twin_parser *p, size_t ahead)
{
    const twin_token *token = p->in.cursor;
    while (ahead > 0 && token->kind != TWIN_TOKEN_END) {
        token++;
        ahead -= token->kind != TWIN_TOKEN_PRAGMA;
    }
    return substituted(p, token);
}

bool twin_parser_at(const twin_parser *p, twin_token_kind kind)
{
    return p->in.token->kind == kind;
}

bool twin_parser_accept(twin_parser *p, twin_token_kind kind)
{
    if (!twin_parser_at(p, kind)) {
        return false;
    }
    twin_parser_take(p);
    return true;
}

const twin_token *twin_parser_expect(twin_parser *p, twin_token_kind kind)
{
    if (twin_parser_at(p, kind)) {
        return twin_parser_take(p);
    }
    /* A missing semicolon is reported after the previous token, and not on the next line. */
    if (kind == TWIN_TOKEN_SEMICOLON && (p->in.token->flags & TWIN_TOKEN_LINE_START)) {
        twin_diag_error(p->diag, p->in.previous->end, "expected `;`");
    }
    const char *text = twin_token_kind_text(kind);
    twin_parser_expected(p, kind < TWIN_TOKEN_LPAREN ? text
                                                     : twin_arena_format(p->arena, "`%s`", text));
}

const twin_token *twin_parser_expect_name(twin_parser *p)
{
    if (!twin_parser_is_name(p, p->in.token)) {
        twin_parser_expected(p, "a name");
    }
    return twin_parser_take(p);
}

twin_keyword twin_parser_keyword_of(const twin_parser *p, const twin_token *token)
{
    if (token->kind != TWIN_TOKEN_NAME) {
        return TWIN_KW_NONE;
    }
    const twin_keyword keyword = (twin_keyword)token->name->keyword;
    return keyword < TWIN_KW_LIB_VECTOR || p->in.library ? keyword : TWIN_KW_NONE;
}

twin_keyword twin_parser_keyword(const twin_parser *p)
{
    return twin_parser_keyword_of(p, p->in.token);
}

bool twin_parser_accept_keyword(twin_parser *p, twin_keyword keyword)
{
    return twin_parser_keyword(p) == keyword && twin_parser_accept(p, TWIN_TOKEN_NAME);
}

bool twin_parser_is_name(const twin_parser *p, const twin_token *token)
{
    return token->kind == TWIN_TOKEN_NAME && twin_parser_keyword_of(p, token) == TWIN_KW_NONE;
}

/* From a `(` or `{` to past its partner. */
void twin_parser_skip_group(twin_parser *p, twin_token_kind open)
{
    const twin_token_kind close = open == TWIN_TOKEN_LPAREN ? TWIN_TOKEN_RPAREN : TWIN_TOKEN_RBRACE;
    const twin_token *first = twin_parser_expect(p, open);
    for (size_t depth = 1; depth > 0;) {
        const twin_token *token = twin_parser_take(p);
        if (token->kind == TWIN_TOKEN_END) {
            twin_parser_error(p, first, "this `%s` is never closed", twin_token_kind_text(open));
        }
        depth += token->kind == open;
        depth -= token->kind == close;
    }
}

void twin_parser_descend(twin_parser *p)
{
    if (++p->nesting > TWIN_MAX_NESTING) {
        twin_parser_error(p, p->in.token, "this is nested deeper than the limit of %d levels",
                          TWIN_MAX_NESTING);
    }
}

void twin_parser_ascend(twin_parser *p)
{
    p->nesting--;
}

twin_place twin_parser_place(const twin_parser *p, const twin_token *token)
{
    return twin_pos_place(p->diag->lexicon, token->at);
}

const char *twin_parser_spell(const twin_parser *p, const twin_type *type)
{
    return twin_type_name(p->arena, type);
}

void twin_parser_error(twin_parser *p, const twin_token *at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = twin_arena_vformat(p->arena, format, args);
    va_end(args);
    for (size_t i = 0; i < p->in.substitution_count; i++) {
        const twin_substitution *with = &p->in.substitutions[i];
        message = twin_arena_format(p->arena, "%s [%s = %.*s]", message, with->name->text,
                                    (int)with->token->length, with->token->text);
    }
    twin_diag_token_error(p->diag, at, "%s", message);
}

void twin_parser_expected(twin_parser *p, const char *what)
{
    const uint32_t longest_quote = 40;
    const twin_token *token = p->in.token;
    if (token->kind == TWIN_TOKEN_END) {
        twin_parser_error(p, p->in.previous ? p->in.previous : token,
                          "expected %s, but the source ends here", what);
    }
    if (token->kind == TWIN_TOKEN_OTHER && (token->text[0] == '"' || token->text[0] == '\'')) {
        twin_parser_error(p, token, "this quote is never closed");
    }
    if (token->kind == TWIN_TOKEN_OTHER) {
        twin_parser_error(p, token, "stray character 0x%02X", (unsigned char)token->text[0]);
    }
    twin_parser_error(p, token, "expected %s, not `%.*s`", what,
                      (int)(token->length < longest_quote ? token->length : longest_quote),
                      token->text);
}
