/* Reads files, obeying their directives and skipping what conditionals leave out (C99 6.10). */
#include "emu/front/pp/pp.h"

#include <string.h>

twin_token_list *twin_pp_read_line(twin_pp *pp)
{
    twin_token_list *line = twin_pp_list_take(pp);
    twin_token token;
    for (twin_lex_token(&pp->file->lexer, &token); token.kind != TWIN_TOKEN_END;
         twin_lex_token(&pp->file->lexer, &token)) {
        twin_pp_list_add(pp, line, &token);
    }
    pp->use_work = 0;
    return line;
}

twin_token_list *twin_pp_read_expanded_line(twin_pp *pp)
{
    twin_token_list *line = twin_pp_read_line(pp);
    twin_token_list *expanded = twin_pp_list_take(pp);
    twin_pp_expand_into(pp, expanded, line->items, line->count);
    twin_pp_list_give(pp, line);
    return expanded;
}

static bool opens_group(const twin_token *word)
{
    return twin_pp_is_word(word, "if") || twin_pp_is_word(word, "ifdef") ||
           twin_pp_is_word(word, "ifndef");
}

static bool continues_group(const twin_token *word)
{
    return twin_pp_is_word(word, "else") || twin_pp_is_word(word, "elif") ||
           twin_pp_is_word(word, "elifdef") || twin_pp_is_word(word, "elifndef");
}

/* The condition of an #if or #else, or of one of their kin. */
static bool test(twin_pp *pp, const twin_token *directive)
{
    const char *word = directive->name->text;
    if (strcmp(word, "else") == 0) {
        return true;
    }
    if (!strstr(word, "def")) {
        return twin_pp_evaluate(pp, directive);
    }
    const bool wanted = !strstr(word, "ndef");
    return twin_pp_test_defined(pp, twin_pp_read_macro_name(pp, directive)) == wanted;
}

static twin_pp_condition *open_condition(twin_pp *pp, const twin_token *directive)
{
    if (pp->condition_count == pp->file->outer_conditions) {
        twin_diag_error(pp->diag, directive->at, "#%s without #if", directive->name->text);
    }
    return &pp->conditions[pp->condition_count - 1];
}

/* Whether the branch that an #else or #elif starts is the one to read. */
static bool enter_branch(twin_pp *pp, const twin_token *directive)
{
    twin_pp_condition *condition = open_condition(pp, directive);
    if (condition->in_else) {
        twin_diag_error(pp->diag, directive->at, "#%s after #else", directive->name->text);
    }
    condition->in_else = twin_pp_is_word(directive, "else");
    if (condition->taken) {
        return false;
    }
    condition->taken = test(pp, directive);
    return condition->taken;
}

/* Skips to the branch to read or to the #endif, and stops within that directive's line. */
static void skip_branches(twin_pp *pp)
{
    twin_lexer *lexer = &pp->file->lexer;
    size_t depth = 0;
    for (twin_lex_skip_line(lexer); twin_lex_find_directive(lexer); twin_lex_skip_line(lexer)) {
        twin_token word;
        twin_lex_token(lexer, &word);
        if (opens_group(&word)) {
            depth++;
        } else if (twin_pp_is_word(&word, "endif")) {
            if (depth == 0) {
                pp->condition_count--;
                return;
            }
            depth--;
        } else if (depth == 0 && continues_group(&word) && enter_branch(pp, &word)) {
            return;
        }
    }
}

static void obey_if(twin_pp *pp, const twin_token *directive)
{
    if (pp->condition_count == TWIN_MAX_IF_NESTING) {
        twin_diag_error(pp->diag, directive->at, "#if is nested more than %d deep",
                        TWIN_MAX_IF_NESTING);
    }
    const bool taken = test(pp, directive);
    pp->conditions[pp->condition_count++] = (twin_pp_condition){directive->at, taken, false};
    if (!taken) {
        skip_branches(pp);
    }
}

static void obey_else(twin_pp *pp, const twin_token *directive)
{
    if (!enter_branch(pp, directive)) {
        skip_branches(pp);
    }
}

static void obey_endif(twin_pp *pp, const twin_token *directive)
{
    open_condition(pp, directive);
    pp->condition_count--;
}

static void obey_message(twin_pp *pp, const twin_token *directive)
{
    twin_token_list *line = twin_pp_read_line(pp);
    const char *message = twin_pp_spell(pp, line->items, line->count, false);
    twin_pp_list_give(pp, line);
    if (twin_pp_is_word(directive, "error")) {
        twin_diag_error(pp->diag, directive->at, "#error %s", message);
    }
    twin_diag_warning(pp->diag, directive->at, "#warning %s", message);
}

static uint32_t read_line_number(twin_pp *pp, const twin_token *token, twin_pos at)
{
    uint64_t number = 0;
    bool valid = token && token->kind == TWIN_TOKEN_NUMBER;
    for (uint32_t i = 0; valid && i < token->length; i++) {
        number = number * 10 + twin_digit_value(token->text[i]);
        valid = twin_digit_value(token->text[i]) < 10 && number <= INT32_MAX;
    }
    if (!valid) {
        twin_diag_error(pp->diag, token ? token->at : at, "expected a line number, up to %d",
                        INT32_MAX);
    }
    return (uint32_t)number;
}

/* `#line 12 "file"`, or `# 12 "file" 1` as `cc -E` writes it. */
static void obey_line(twin_pp *pp, const twin_token *directive)
{
    twin_token_list *line = twin_pp_read_expanded_line(pp);
    const twin_token *number = directive;
    size_t used = 0;
    if (directive->kind == TWIN_TOKEN_NAME) {
        number = line->count ? &line->items[used++] : NULL;
    }
    const uint32_t value = read_line_number(pp, number, directive->at);
    const char *file = twin_pos_place(pp->lexicon, directive->at).file;
    if (used < line->count) {
        if (line->items[used].kind != TWIN_TOKEN_STRING) {
            twin_diag_error(pp->diag, line->items[used].at, "expected a file's name in quotes");
        }
        file = twin_pp_unquote(pp, &line->items[used]);
    }
    twin_pp_list_give(pp, line);

    const twin_lexer *lexer = &pp->file->lexer;
    if (*lexer->next) {
        twin_input_mark(pp->file->input, pp->arena, (uint32_t)(lexer->next + 1 - lexer->text), file,
                        value);
    }
}

static void dispatch(twin_pp *pp, const twin_token *word)
{
    static const struct {
        const char *name;
        void (*handler)(twin_pp *pp, const twin_token *directive);
    } handlers[] = {
        {"define", twin_pp_define},        {"endif", obey_endif},
        {"undef", twin_pp_undefine},       {"include", twin_pp_include},
        {"include_next", twin_pp_include}, {"line", obey_line},
        {"error", obey_message},           {"warning", obey_message},
    };
    for (size_t i = 0; i < TWIN_COUNT(handlers); i++) {
        if (twin_pp_is_word(word, handlers[i].name)) {
            handlers[i].handler(pp, word);
            return;
        }
    }
    if (opens_group(word)) {
        obey_if(pp, word);
    } else if (continues_group(word)) {
        obey_else(pp, word);
    } else if (word->kind == TWIN_TOKEN_NUMBER) {
        obey_line(pp, word);
    } else if (word->kind != TWIN_TOKEN_END && !twin_pp_is_word(word, "ident")) {
        twin_diag_error(pp->diag, word->at, "unknown directive `#%.*s`", (int)word->length,
                        word->text);
    }
}

/* `token` is the #. Returns whether it has become a pragma. Spare tokens on the line are ignored.
 */
static bool obey(twin_pp *pp, twin_token *token)
{
    twin_lexer *lexer = &pp->file->lexer;
    const uint8_t pending_flags = pp->pending_flags;
    twin_token word;
    bool is_pragma = false;
    lexer->in_directive = true;
    twin_lex_token(lexer, &word);
    if (twin_pp_is_word(&word, "pragma")) {
        is_pragma = twin_pp_pragma_directive(pp, token);
    } else {
        dispatch(pp, &word);
    }
    twin_lex_skip_line(lexer);
    lexer->in_directive = false;
    pp->pending_flags = pending_flags;
    return is_pragma;
}

void twin_pp_read_file(twin_pp *pp, twin_token *out)
{
    for (;;) {
        twin_lex_token(&pp->file->lexer, out);
        if (out->kind == TWIN_TOKEN_HASH && (out->flags & TWIN_TOKEN_LINE_START)) {
            if (obey(pp, out)) {
                return;
            }
            continue;
        }
        if (out->kind != TWIN_TOKEN_END) {
            return;
        }
        if (pp->condition_count > pp->file->outer_conditions) {
            twin_diag_error(pp->diag, pp->conditions[pp->condition_count - 1].at,
                            "this #if has no #endif");
        }
        if (!pp->file->includer) {
            return;
        }
        pp->file = pp->file->includer;
    }
}
