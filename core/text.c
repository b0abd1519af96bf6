/* A growing run of bytes, usually text. */
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(twin_text *text, size_t more)
{
    if (text->failed || more > SIZE_MAX / 4) {
        text->failed = true;
        return false;
    }
    if (text->length + more < text->capacity) {
        return true;
    }
    size_t capacity = 2 * text->length + more + 64;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void twin_text_append(twin_text *text, const void *bytes, size_t length)
{
    if (length && reserve(text, length)) {
        memcpy(text->data + text->length, bytes, length);
        text->length += length;
        text->data[text->length] = '\0';
    }
}

void twin_text_add(twin_text *text, const char *string)
{
    twin_text_append(text, string, strlen(string));
}

void twin_text_vformat(twin_text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length > 0 && reserve(text, (size_t)length)) {
        vsnprintf(text->data + text->length, (size_t)length + 1, format, args);
        text->length += (size_t)length;
    }
}

void twin_text_format(twin_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    twin_text_vformat(text, format, args);
    va_end(args);
}

const char *twin_text_string(const twin_text *text)
{
    return text->data ? text->data : "";
}

twin_status twin_text_status(const twin_text *text)
{
    return text->failed ? twin_fail_memory() : TWIN_OK;
}

void twin_text_release(twin_text *text)
{
    free(text->data);
    *text = (twin_text){0};
}

bool twin_is_identifier(const char *string)
{
    size_t length =
        strspn(string, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return length > 0 && string[length] == '\0' && strspn(string, "0123456789") == 0;
}

const char *twin_text_keep(twin_text *text, twin_arena *arena)
{
    /* A jump out of the arena would lose the text. */
    jmp_buf *escape = arena->escape;
    arena->escape = NULL;
    const char *kept =
        text->failed ? NULL : twin_arena_string(arena, twin_text_string(text), text->length);
    arena->escape = escape;
    twin_text_release(text);
    if (!kept) {
        twin_arena_escape(arena, twin_fail_memory());
    }
    return kept;
}

const char *twin_shell_quote(twin_arena *arena, const char *word)
{
    static const char safe[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
    if (*word && !word[strspn(word, safe)]) {
        return word;
    }
    const char *quoted = "";
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1) {
        quoted = twin_arena_format(arena, "%s%.*s'\\''", quoted, (int)(quote - word), word);
    }
    return twin_arena_format(arena, "'%s%s'", quoted, word);
}

size_t twin_byte_order_mark(const char *bytes, size_t length)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

/* Such text has a byte order mark, or else two ASCII characters that zero bytes pad. */
const char *twin_wide_encoding(const char *bytes, size_t length)
{
    static const struct {
        const char *start; /* _ is a zero byte, and x any other */
        const char *name;
    } encodings[] = {{"\xff\xfe__", "UTF-32"}, {"__\xfe\xff", "UTF-32"}, {"x___x___", "UTF-32"},
                     {"___x___x", "UTF-32"},   {"\xff\xfe", "UTF-16"},   {"\xfe\xff", "UTF-16"},
                     {"x_x_", "UTF-16"},       {"_x_x", "UTF-16"}};
    for (size_t e = 0; e < TWIN_COUNT(encodings); e++) {
        const char *start = encodings[e].start;
        bool matches = length >= strlen(start);
        for (size_t i = 0; matches && start[i]; i++) {
            matches =
                start[i] == 'x' ? bytes[i] != 0 : bytes[i] == (start[i] == '_' ? 0 : start[i]);
        }
        if (matches) {
            return encodings[e].name;
        }
    }
    return NULL;
}

twin_status twin_require_utf8(const char *name, const char **bytes, size_t *length)
{
    const char *encoding = twin_wide_encoding(*bytes, *length);
    if (encoding) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s is encoded as %s: save it as UTF-8", name,
                         encoding);
    }
    if (memchr(*bytes, '\0', *length)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s is not text: it holds a zero byte", name);
    }
    const size_t mark = twin_byte_order_mark(*bytes, *length);
    *bytes += mark;
    *length -= mark;
    return TWIN_OK;
}
