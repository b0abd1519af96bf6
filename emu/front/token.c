/* Interned names, and the spelling of tokens. */
#include "emu/front/token.h"

#include <string.h>

twin_name *twin_name_intern(twin_lexicon *lexicon, const char *text, size_t length)
{
    void **slot = twin_map_slot(&lexicon->names, lexicon->arena, text, length);
    if (!*slot) {
        const twin_name name = {twin_arena_string(lexicon->arena, text, length), (uint32_t)length,
                                .older = lexicon->newest};
        *slot = lexicon->newest = twin_arena_copy(lexicon->arena, &name, sizeof name);
    }
    return *slot;
}

bool twin_attribute_is(const char *spelled, const char *wanted)
{
    size_t length = strlen(spelled);
    if (length > 4 && strncmp(spelled, "__", 2) == 0 && strcmp(spelled + length - 2, "__") == 0) {
        spelled += 2;
        length -= 4;
    }
    return length == strlen(wanted) && memcmp(spelled, wanted, length) == 0;
}

#define PUNCTUATOR_TEXT(kind, spelling) [TWIN_TOKEN_##kind] = (spelling),

const char *twin_token_kind_text(twin_token_kind kind)
{
    static const char *const texts[TWIN_TOKEN_KIND_COUNT] = {
        [TWIN_TOKEN_END] = "the end of the source", [TWIN_TOKEN_NAME] = "a name",
        [TWIN_TOKEN_NUMBER] = "a number",           [TWIN_TOKEN_CHAR] = "a character constant",
        [TWIN_TOKEN_STRING] = "a string",           [TWIN_TOKEN_PRAGMA] = "a pragma",
        [TWIN_TOKEN_OTHER] = "a stray character",   TWIN_PUNCTUATORS(PUNCTUATOR_TEXT)};
    return texts[kind];
}

int twin_token_precedence(const twin_token *token)
{
    static const uint8_t precedences[TWIN_TOKEN_KIND_COUNT] = {
        [TWIN_TOKEN_OR_OR] = 1, [TWIN_TOKEN_AND_AND] = 2, [TWIN_TOKEN_PIPE] = 3,
        [TWIN_TOKEN_CARET] = 4, [TWIN_TOKEN_AMP] = 5,     [TWIN_TOKEN_EQ] = 6,
        [TWIN_TOKEN_NE] = 6,    [TWIN_TOKEN_LT] = 7,      [TWIN_TOKEN_GT] = 7,
        [TWIN_TOKEN_LE] = 7,    [TWIN_TOKEN_GE] = 7,      [TWIN_TOKEN_SHL] = 8,
        [TWIN_TOKEN_SHR] = 8,   [TWIN_TOKEN_PLUS] = 9,    [TWIN_TOKEN_MINUS] = 9,
        [TWIN_TOKEN_STAR] = 10, [TWIN_TOKEN_SLASH] = 10,  [TWIN_TOKEN_PERCENT] = 10};
    return precedences[token->kind];
}

uint32_t twin_digit_value(char c)
{
    if (c >= '0' && c <= '9') {
        return (uint32_t)(c - '0');
    }
    const int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? (uint32_t)(lower - 'a' + 10) : 16;
}

static uint32_t read_digits(const char **cursor, const char *end, uint32_t base, size_t most)
{
    uint32_t value = 0;
    for (; most > 0 && *cursor < end && twin_digit_value(**cursor) < base; most--) {
        value = value * base + twin_digit_value(*(*cursor)++);
    }
    return value;
}

uint32_t twin_literal_next(const char **cursor, const char *end)
{
    static const char letters[] = "abefnrtv";
    static const char meanings[] = "\a\b\033\f\n\r\t\v";

    char c = *(*cursor)++;
    if (c != '\\' || *cursor == end) {
        return (unsigned char)c;
    }
    if (twin_digit_value(**cursor) < 8) {
        return read_digits(cursor, end, 8, 3);
    }
    c = *(*cursor)++;
    if (c == 'x') {
        return read_digits(cursor, end, 16, SIZE_MAX);
    }
    if (c == 'u' || c == 'U') {
        return read_digits(cursor, end, 16, c == 'u' ? 4 : 8);
    }
    const char *letter = memchr(letters, c, sizeof letters - 1);
    return (unsigned char)(letter ? meanings[letter - letters] : c);
}
