/* Puts a macro's arguments into its body, with # and ## (C99 6.10.3.1 to 6.10.3.3). */
#include "emu/front/pp/pp.h"

#include <string.h>

typedef struct span {
    const twin_token *items;
    size_t count;
} span;

/* The state of writing one replacement. */
typedef struct writer {
    twin_token_list *out;
    bool pasting;    /* ## came last */
    bool left_empty; /* what it would paste onto had no tokens */
    uint8_t spacing; /* owed by operands that had no tokens */
} writer;

static uint8_t substitute_range(twin_pp *pp, const twin_pp_call *call, span body,
                                twin_token_list *out);

static span raw_arg(const twin_pp *pp, const twin_pp_call *call, uint32_t index)
{
    const twin_pp_arg *arg = &pp->args[call->first_arg + index];
    return (span){call->raw->items + arg->start, arg->count};
}

static bool may_expand(span tokens)
{
    for (size_t i = 0; i < tokens.count; i++) {
        if (tokens.items[i].kind == TWIN_TOKEN_NAME && tokens.items[i].name->macro) {
            return true;
        }
    }
    return false;
}

/* An argument is expanded at most once, and only if it is used so: __COUNTER__ can tell. */
static span expanded_arg(twin_pp *pp, const twin_pp_call *call, uint32_t index)
{
    const size_t slot = call->first_arg + index;
    if (!pp->args[slot].is_expanded) {
        const span raw = raw_arg(pp, call, index);
        if (!may_expand(raw)) {
            return raw;
        }
        const size_t start = call->expanded->count;
        twin_pp_expand_into(pp, call->expanded, raw.items, raw.count);
        pp->args[slot].is_expanded = true;
        pp->args[slot].expanded_start = start;
        pp->args[slot].expanded_count = call->expanded->count - start;
    }
    return (span){call->expanded->items + pp->args[slot].expanded_start,
                  pp->args[slot].expanded_count};
}

static void paste(twin_pp *pp, const twin_pp_call *call, twin_token *left, const twin_token *right)
{
    const size_t length = (size_t)left->length + right->length;
    char *text = twin_pp_make_text(pp, length, call->name->at);
    memcpy(text, left->text, left->length);
    memcpy(text + left->length, right->text, right->length);

    twin_token joined = {.kind = TWIN_TOKEN_END};
    if (*text != '/' || text[1] == '=') {
        twin_lexer lexer = {pp->diag, text, text, call->name->at, .made = true};
        twin_lex_token(&lexer, &joined);
    }
    if (joined.length != length || joined.kind == TWIN_TOKEN_OTHER) {
        twin_diag_token_error(pp->diag, call->name, "## makes `%.200s`, which is not one token",
                              text);
    }
    joined.flags = left->flags & TWIN_TOKEN_SPACED;
    joined.spelled = left->spelled;
    joined.end = call->end;
    *left = joined;
}

/* `source` is the token of the body that the operand stands for. */
static inline void put(twin_pp *pp, const twin_pp_call *call, writer *w, span operand,
                       const twin_token *source)
{
    const bool pasting = w->pasting;
    w->pasting = false;
    if (!pasting) {
        w->left_empty = true;
        w->spacing |= source->flags & TWIN_TOKEN_SPACED;
    }
    if (operand.count == 0) {
        return;
    }
    if (pasting && !w->left_empty) {
        paste(pp, call, &w->out->items[w->out->count - 1], operand.items);
    } else {
        twin_pp_list_add(pp, w->out, operand.items);
        twin_token *first = &w->out->items[w->out->count - 1];
        first->flags = (first->flags & TWIN_TOKEN_NO_EXPAND) | w->spacing;
    }
    if (operand.count > 1) {
        twin_pp_count_work(pp, operand.count, call->name->at);
        twin_pp_list_append(pp, w->out, operand.items + 1, operand.count - 1);
    }
    w->left_empty = false;
    w->spacing = 0;
}

static void put_body_token(twin_pp *pp, const twin_pp_call *call, writer *w,
                           const twin_token *token)
{
    const size_t count = w->out->count;
    put(pp, call, w, (span){token, 1}, token);
    if (w->out->count > count) {
        w->out->items[count].at = call->name->at;
        w->out->items[count].end = call->end;
    }
}

/* The caller gives the list back. */
static twin_token_list *substitute_va_opt(twin_pp *pp, const twin_pp_call *call,
                                          const twin_token *va_opt)
{
    twin_token_list *list = twin_pp_list_take(pp);
    if (expanded_arg(pp, call, call->macro->param_count - 1).count > 0) {
        substitute_range(pp, call, (span){va_opt + 1, va_opt->length}, list);
    }
    return list;
}

static void put_string(twin_pp *pp, const twin_pp_call *call, writer *w, const twin_token *hash)
{
    const twin_token *operand = hash + 1;
    twin_token string = {.kind = TWIN_TOKEN_STRING, .at = call->name->at, .spelled = hash->spelled};
    if (operand->kind == TWIN_PP_VA_OPT) {
        twin_token_list *list = substitute_va_opt(pp, call, operand);
        string.text = twin_pp_spell(pp, list->items, list->count, true);
        twin_pp_list_give(pp, list);
    } else {
        const span arg = raw_arg(pp, call, operand->length);
        string.text = twin_pp_spell(pp, arg.items, arg.count, true);
    }
    string.length = (uint32_t)strlen(string.text);
    put(pp, call, w, (span){&string, 1}, hash);
}

/* GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma where the rest is left out. */
static void put_arg(twin_pp *pp, const twin_pp_call *call, writer *w, const twin_token *param,
                    bool paste_follows)
{
    const uint32_t index = param->length;
    if (!w->pasting && !paste_follows) {
        put(pp, call, w, expanded_arg(pp, call, index), param);
        return;
    }
    const span arg = raw_arg(pp, call, index);
    const bool is_rest = call->macro->is_variadic && index == call->macro->param_count - 1;
    if (w->pasting && is_rest && !w->left_empty &&
        w->out->items[w->out->count - 1].kind == TWIN_TOKEN_COMMA) {
        w->out->count -= call->rest_omitted ? 1 : 0;
        w->left_empty = call->rest_omitted || arg.count > 0;
        w->spacing = arg.count > 0 ? arg.items->flags & TWIN_TOKEN_SPACED : 0;
    }
    put(pp, call, w, arg, param);
}

/* How many tokens of the body make up the operand that starts here. */
static size_t operand_length(const twin_token *token)
{
    const size_t hashes = token->kind == TWIN_PP_STRINGIFY ? 1 : 0;
    return hashes + 1 + (token[hashes].kind == TWIN_PP_VA_OPT ? token[hashes].length : 0);
}

static uint8_t substitute_range(twin_pp *pp, const twin_pp_call *call, span body,
                                twin_token_list *out)
{
    writer w = {.out = out, .left_empty = true};
    const twin_token *end = body.items + body.count;
    for (const twin_token *token = body.items; token < end; token += operand_length(token)) {
        if (token->kind == TWIN_PP_PASTE) {
            w.pasting = true;
        } else if (token->kind == TWIN_PP_PARAM) {
            put_arg(pp, call, &w, token, token + 1 < end && token[1].kind == TWIN_PP_PASTE);
        } else if (token->kind == TWIN_PP_STRINGIFY) {
            put_string(pp, call, &w, token);
        } else if (token->kind == TWIN_PP_VA_OPT) {
            twin_token_list *list = substitute_va_opt(pp, call, token);
            put(pp, call, &w, (span){list->items, list->count}, token);
            twin_pp_list_give(pp, list);
        } else {
            put_body_token(pp, call, &w, token);
        }
    }
    return w.spacing;
}

uint8_t twin_pp_substitute(twin_pp *pp, const twin_pp_call *call, twin_token_list *out)
{
    const span body = {call->macro->body, call->macro->body_count};
    const uint8_t spacing = substitute_range(pp, call, body, out);
    if (out->count) {
        /* It takes the spacing of the macro's name. */
        out->items->flags &= (uint8_t)~TWIN_TOKEN_SPACED;
    }
    return spacing;
}
