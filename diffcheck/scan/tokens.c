/* Runs of tokens, and their brackets. */
#include "diffcheck/scan/tree.h"

#include <string.h>

twin_scan_name *twin_scan_intern(twin_scan *scan, const char *text, size_t length)
{
    twin_scan_name *name = twin_map_get(&scan->names, text, length);
    if (!name) {
        name = TWIN_NEW(scan->arena, twin_scan_name);
        name->text = twin_arena_string(scan->arena, text, length);
        *twin_map_slot(&scan->names, scan->arena, text, length) = name;
    }
    return name;
}

bool twin_raw_token_has_kind(twin_raw_tokens within, const twin_raw_token *token, char kind)
{
    return token < within.end && token->kind == kind;
}

bool twin_raw_token_is(twin_raw_tokens within, const twin_raw_token *token, const char *name)
{
    return token < within.end && token->name && strcmp(token->name->text, name) == 0;
}

twin_raw_token *twin_raw_token_skip(twin_raw_tokens within, twin_raw_token *token)
{
    return token->span < within.end - token ? token + token->span + 1 : within.end;
}

twin_raw_tokens twin_raw_token_inside(twin_raw_tokens within, twin_raw_token *bracket)
{
    return (twin_raw_tokens){
        bracket + 1, bracket->span < within.end - bracket ? bracket + bracket->span : within.end};
}

/* A `}` also closes any other bracket that was left open, so that one slip spoils little. */
void twin_raw_tokens_pair(twin_arena *arena, twin_raw_tokens tokens)
{
    twin_raw_token **open =
        TWIN_NEW_ARRAY(arena, twin_raw_token *, (size_t)(tokens.end - tokens.begin));
    size_t depth = 0;
    for (twin_raw_token *token = tokens.begin; token < tokens.end; token++) {
        token->span = 0;
        if (strchr("([{", token->kind)) {
            token->span = (uint32_t)(tokens.end - token);
            open[depth++] = token;
        }
        bool closes = token->kind == '}';
        closes |= depth && strchr(")]", token->kind) && open[depth - 1]->kind != '{';
        while (closes && depth) {
            twin_raw_token *opener = open[--depth];
            opener->span = (uint32_t)(token - opener);
            closes = token->kind == '}' && opener->kind != '{';
        }
    }
}

twin_raw_tokens *twin_raw_tokens_split(twin_arena *arena, twin_raw_tokens list, size_t *count)
{
    twin_raw_tokens *items = NULL;
    *count = 0;
    for (twin_raw_token *start = list.begin; start < list.end;) {
        twin_raw_token *end = start;
        while (end < list.end && end->kind != ',') {
            end = twin_raw_token_skip(list, end);
        }
        TWIN_PUSH(arena, items, *count, ((twin_raw_tokens){start, end}));
        start = end < list.end ? end + 1 : end;
    }
    return items;
}
