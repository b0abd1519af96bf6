/* The preprocessor's working lists of tokens, and text made from tokens. */
#include "emu/front/pp/pp.h"

#include "core/os/memory.h"

#include <string.h>

enum {
    FIRST_LIST_CAPACITY = 64
};

twin_token_list *twin_pp_list_take(twin_pp *pp)
{
    twin_token_list *list = pp->spare_lists;
    if (list) {
        pp->spare_lists = list->next_spare;
        list->count = 0;
        return list;
    }
    list = TWIN_NEW(pp->arena, twin_token_list);
    twin_pp_list_reserve(pp, list, FIRST_LIST_CAPACITY, 0);
    return list;
}

void twin_pp_list_give(twin_pp *pp, twin_token_list *list)
{
    list->next_spare = pp->spare_lists;
    pp->spare_lists = list;
}

void twin_pp_list_reserve(twin_pp *pp, twin_token_list *list, size_t more, twin_pos at)
{
    const size_t needed = list->count + more;
    if (needed <= list->capacity) {
        return;
    }
    size_t capacity = needed > 2 * list->capacity ? needed : 2 * list->capacity;
    capacity = capacity < TWIN_MAX_TOKENS ? capacity : TWIN_MAX_TOKENS;
    pp->list_capacity += capacity - list->capacity;
    if (needed > capacity || pp->list_capacity > 3 * TWIN_MAX_TOKENS) {
        twin_diag_error(pp->diag, at, "the program has more than the limit of %zu tokens",
                        TWIN_MAX_TOKENS);
    }
    twin_token *items = TWIN_NEW_ARRAY(pp->arena, twin_token, capacity);
    twin_memory_advise_large(items, capacity * sizeof *items);
    if (list->count) {
        memcpy(items, list->items, list->count * sizeof *items);
    }
    list->items = items;
    list->capacity = capacity;
}

void twin_pp_list_append(twin_pp *pp, twin_token_list *list, const twin_token *items, size_t count)
{
    if (count) {
        twin_pp_list_reserve(pp, list, count, items->at);
        memcpy(list->items + list->count, items, count * sizeof *items);
        list->count += count;
    }
}

bool twin_pp_is_word(const twin_token *token, const char *word)
{
    return token->kind == TWIN_TOKEN_NAME && strcmp(token->name->text, word) == 0;
}

char *twin_pp_make_text(twin_pp *pp, size_t length, twin_pos at)
{
    pp->made_bytes += length;
    if (pp->made_bytes > TWIN_MAX_SOURCE_BYTES) {
        twin_diag_error(pp->diag, at, "macros make more than the limit of %zu MiB of text",
                        TWIN_MAX_SOURCE_BYTES >> 20);
    }
    return twin_arena_alloc(pp->arena, 1, length + 1);
}

static bool is_literal(const twin_token *token)
{
    return token->kind == TWIN_TOKEN_STRING || token->kind == TWIN_TOKEN_CHAR;
}

char *twin_pp_spell(twin_pp *pp, const twin_token *items, size_t count, bool quoted)
{
    size_t room = 2;
    for (size_t i = 0; i < count; i++) {
        room += 1 + (size_t)items[i].length * (is_literal(&items[i]) ? 2 : 1);
    }
    char *text = twin_pp_make_text(pp, room, count ? items->at : 0);
    char *p = text;
    if (quoted) {
        *p++ = '"';
    }
    for (size_t i = 0; i < count; i++) {
        const twin_token *token = &items[i];
        if (i > 0 && (token->flags & TWIN_TOKEN_SPACED)) {
            *p++ = ' ';
        }
        for (uint32_t j = 0; j < token->length; j++) {
            if (quoted && is_literal(token) && (token->text[j] == '"' || token->text[j] == '\\')) {
                *p++ = '\\';
            }
            *p++ = token->text[j];
        }
    }
    if (quoted) {
        *p = '"';
    }
    return text;
}

char *twin_pp_unquote(twin_pp *pp, const twin_token *string)
{
    char *text = twin_pp_make_text(pp, string->length, string->at);
    const char *end = string->text + string->length - 1;
    size_t length = 0;
    for (const char *p = string->text + (*string->text == 'L' ? 2 : 1); p < end;) {
        text[length++] = (char)twin_literal_next(&p, end);
    }
    return text;
}
