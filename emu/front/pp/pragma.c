/* #pragma and _Pragma (C99 6.10.6, 6.10.9). A pragma that is unknown or malformed is ignored. */
#include "emu/front/pp/pp.h"

#include <stdlib.h>
#include <string.h>

/* An entry of the stack of `pack`, or of one macro's stack of `push_macro`. */
typedef struct twin_pp_saved {
    struct twin_pp_saved *older;
    twin_name *label;
    uint32_t pack;
    twin_macro *macro;
} saved;

/* Each reader takes the tokens of a pragma, which end in a TWIN_TOKEN_END. */

static bool take_word(const twin_token **cursor, const char *word)
{
    const bool found = twin_pp_is_word(*cursor, word);
    *cursor += found;
    return found;
}

static bool take_kind(const twin_token **cursor, twin_token_kind kind)
{
    const bool found = (*cursor)->kind == kind;
    *cursor += found;
    return found;
}

static bool take_number(const twin_token **cursor, uint32_t *out)
{
    if ((*cursor)->kind != TWIN_TOKEN_NUMBER) {
        return false;
    }
    char digits[16] = {0};
    memcpy(digits, (*cursor)->text, (*cursor)->length < sizeof digits ? (*cursor)->length : 0);
    *out = (uint32_t)strtoul(digits, NULL, 0);
    (*cursor)++;
    return true;
}

/* 'EXTENSION' name ':' ('enable' | 'disable') */
static bool read_extension(twin_pp *pp, const twin_token *t, twin_pragma *out)
{
    if (t[0].kind != TWIN_TOKEN_NAME || t[1].kind != TWIN_TOKEN_COLON) {
        return false;
    }
    *out = (twin_pragma){TWIN_PRAGMA_EXTENSION, t[0].name, twin_pp_is_word(&t[2], "enable")};
    const char *name = t[0].name->text;
    const bool is_language = strstr(name, "cl_clang_") != NULL; /* of no device */
    if (out->value && !is_language && strcmp(name, "all") != 0 &&
        !twin_profile_has(pp->target, name)) {
        twin_diag_warning(pp->diag, t[0].at, "the device has no extension `%s`", name);
    }
    return out->value || twin_pp_is_word(&t[2], "disable");
}

/* 'FP_CONTRACT' ('ON' | 'OFF' | 'DEFAULT') */
static bool read_contract(const twin_token *t, twin_pragma *out)
{
    const bool on = twin_pp_is_word(t, "ON") || twin_pp_is_word(t, "DEFAULT");
    *out = (twin_pragma){TWIN_PRAGMA_FP_CONTRACT, NULL, on};
    return on || twin_pp_is_word(t, "OFF");
}

/* 'clang' 'fp' 'contract' '(' ('on' | 'off' | 'fast') ')' */
static bool read_clang(const twin_token *t, twin_pragma *out)
{
    if (!take_word(&t, "fp") || !take_word(&t, "contract") || !take_kind(&t, TWIN_TOKEN_LPAREN)) {
        return false;
    }
    *out = (twin_pragma){TWIN_PRAGMA_FP_CONTRACT, NULL, !twin_pp_is_word(t, "off")};
    return true;
}

static void pop_pack(twin_pp *pp, const twin_name *label, twin_pos at)
{
    for (const saved *entry = pp->saved_packs; entry; entry = entry->older) {
        twin_pp_count_work(pp, 1, at);
        if (!label || entry->label == label) {
            pp->pack = entry->pack;
            pp->saved_packs = entry->older;
            return;
        }
    }
}

/* 'pack' '(' (number | ('push' | 'pop') (',' name)? (',' number)?)? ')' */
static bool read_pack(twin_pp *pp, const twin_token *t, twin_pragma *out)
{
    if (!take_kind(&t, TWIN_TOKEN_LPAREN)) {
        return false;
    }
    const bool push = take_word(&t, "push");
    const bool pop = !push && take_word(&t, "pop");
    twin_name *label = NULL;
    if ((push || pop) && take_kind(&t, TWIN_TOKEN_COMMA) && t->kind == TWIN_TOKEN_NAME) {
        label = t++->name;
        take_kind(&t, TWIN_TOKEN_COMMA);
    }
    uint32_t pack = 0;
    const bool sets = take_number(&t, &pack) || (!push && !pop);
    if (t->kind != TWIN_TOKEN_RPAREN || pack > 16 || (pack & (pack - 1)) != 0) {
        return false;
    }
    if (push) {
        const saved entry = {.older = pp->saved_packs, .label = label, .pack = pp->pack};
        pp->saved_packs = twin_arena_copy(pp->arena, &entry, sizeof entry);
    } else if (pop) {
        pop_pack(pp, label, t->at);
    }
    pp->pack = sets ? pack : pp->pack;
    *out = (twin_pragma){TWIN_PRAGMA_PACK, NULL, pp->pack};
    return true;
}

/* ('push_macro' | 'pop_macro') '(' string ')' */
static void save_or_restore_macro(twin_pp *pp, const twin_token *t, bool save)
{
    if (!take_kind(&t, TWIN_TOKEN_LPAREN) || t->kind != TWIN_TOKEN_STRING) {
        return;
    }
    const char *text = twin_pp_unquote(pp, t);
    twin_name *name = twin_name_intern(pp->lexicon, text, strlen(text));
    void **top = twin_map_slot(&pp->saved_macros, pp->arena, name->text, name->length);
    if (save) {
        const saved entry = {.older = *top, .macro = name->macro};
        *top = twin_arena_copy(pp->arena, &entry, sizeof entry);
    } else if (*top) {
        const saved *entry = *top;
        name->macro = entry->macro;
        *top = entry->older;
    }
}

static bool read_pragma(twin_pp *pp, const twin_token *t, twin_pragma *out)
{
    if (take_word(&t, "OPENCL") || take_word(&t, "STDC")) {
        return take_word(&t, "EXTENSION") ? read_extension(pp, t, out)
                                          : take_word(&t, "FP_CONTRACT") && read_contract(t, out);
    }
    if (take_word(&t, "clang")) {
        return read_clang(t, out);
    }
    if (take_word(&t, "unroll") || take_word(&t, "nounroll")) {
        *out = (twin_pragma){.kind = TWIN_PRAGMA_UNROLL};
        return true;
    }
    if (take_word(&t, "pack")) {
        return read_pack(pp, t, out);
    }
    if (twin_pp_is_word(t, "push_macro") || twin_pp_is_word(t, "pop_macro")) {
        save_or_restore_macro(pp, t + 1, twin_pp_is_word(t, "push_macro"));
    } else if (twin_pp_is_word(t, "once") && pp->file->header) {
        pp->file->header->once = true;
    }
    return false;
}

/* Only `unroll` and `pack` have their operands expanded. Gives `line` back. */
static bool obey(twin_pp *pp, twin_token_list *line, twin_token *token)
{
    if (line->count > 1 &&
        (twin_pp_is_word(line->items, "unroll") || twin_pp_is_word(line->items, "pack"))) {
        twin_token_list *expanded = twin_pp_list_take(pp);
        twin_pp_list_add(pp, expanded, line->items);
        twin_pp_expand_into(pp, expanded, line->items + 1, line->count - 1);
        twin_pp_list_give(pp, line);
        line = expanded;
    }
    twin_pp_list_add(pp, line, &(twin_token){.kind = TWIN_TOKEN_END, .text = ""});

    twin_pragma pragma;
    const bool known = read_pragma(pp, line->items, &pragma);
    if (known) {
        token->kind = TWIN_TOKEN_PRAGMA;
        token->pragma = twin_arena_copy(pp->arena, &pragma, sizeof pragma);
        /* `pack` is spelled as what it came to, since its pushes and labels are resolved here. */
        token->text = pragma.kind != TWIN_PRAGMA_PACK
                          ? twin_pp_spell(pp, line->items, line->count - 1, false)
                      : pragma.value ? twin_arena_format(pp->arena, "pack(%u)", pragma.value)
                                     : "pack()";
        token->length = (uint32_t)strlen(token->text);
    }
    twin_pp_list_give(pp, line);
    return known;
}

bool twin_pp_pragma_directive(twin_pp *pp, twin_token *token)
{
    return obey(pp, twin_pp_read_line(pp), token);
}

/* Unlike in a string's value, only \" and \\ are undone. */
static char *destringize(twin_pp *pp, const twin_token *string)
{
    char *text = twin_pp_make_text(pp, string->length, string->at);
    size_t length = 0;
    for (uint32_t i = *string->text == 'L' ? 2 : 1; i + 1 < string->length; i++) {
        i += string->text[i] == '\\' && (string->text[i + 1] == '"' || string->text[i + 1] == '\\');
        text[length++] = string->text[i];
    }
    return text;
}

bool twin_pp_pragma_operator(twin_pp *pp, twin_token *token)
{
    static const uint8_t kinds[] = {TWIN_TOKEN_LPAREN, TWIN_TOKEN_STRING, TWIN_TOKEN_RPAREN};
    twin_token operand[TWIN_COUNT(kinds)];
    for (size_t i = 0; i < TWIN_COUNT(kinds); i++) {
        twin_pp_read(pp, &operand[i]);
        if (operand[i].kind != kinds[i]) {
            twin_diag_token_error(pp->diag, token, "_Pragma takes one string, in parentheses");
        }
    }
    const char *text = destringize(pp, &operand[1]);
    twin_lexer lexer = {pp->diag, text, text, token->at, .made = true};
    twin_token_list *line = twin_pp_list_take(pp);
    twin_token word;
    for (twin_lex_token(&lexer, &word); word.kind != TWIN_TOKEN_END;
         twin_lex_token(&lexer, &word)) {
        twin_pp_list_add(pp, line, &word);
    }
    return obey(pp, line, token);
}
