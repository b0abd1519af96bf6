/* Interned names, and the spelling of tokens. */
#include "emu/front/token.h"

#include <string.h>

enum {
    FIRST_NAME_CAPACITY = 4096
};

/* FNV-1a: names are too short for a wider hash to pay for its call. */
static uint32_t hash_name(const char *text, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    }
    return hash ^ (hash >> 15);
}

static void grow_names(twin_lexicon *lexicon)
{
    size_t capacity = lexicon->name_capacity ? 4 * lexicon->name_capacity : FIRST_NAME_CAPACITY;
    twin_name **names = TWIN_NEW_ARRAY(lexicon->arena, twin_name *, capacity);
    for (size_t i = 0; i < lexicon->name_capacity; i++) {
        twin_name *name = lexicon->names[i];
        if (name) {
            size_t slot = name->hash & (capacity - 1);
            while (names[slot]) {
                slot = (slot + 1) & (capacity - 1);
            }
            names[slot] = name;
        }
    }
    lexicon->names = names;
    lexicon->name_capacity = capacity;
}

twin_name *twin_name_intern(twin_lexicon *lexicon, const char *text, size_t length)
{
    if (2 * lexicon->name_count >= lexicon->name_capacity) {
        grow_names(lexicon);
    }
    const uint32_t hash = hash_name(text, length);
    const size_t mask = lexicon->name_capacity - 1;
    size_t slot = hash & mask;
    for (; lexicon->names[slot]; slot = (slot + 1) & mask) {
        twin_name *name = lexicon->names[slot];
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0) {
            return name;
        }
    }
    twin_name *name = TWIN_NEW(lexicon->arena, twin_name);
    name->text = twin_arena_string(lexicon->arena, text, length);
    name->length = (uint32_t)length;
    name->hash = hash;
    lexicon->name_count++;
    lexicon->names[slot] = name;
    return name;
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
