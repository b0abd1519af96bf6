/* A growing run of bytes, usually text. */
#ifndef TWIN_CORE_TEXT_H
#define TWIN_CORE_TEXT_H

#include "core/arena.h"

#include <stdarg.h>
#include <stdbool.h>

/* A zeroed one is empty and ready. A failed allocation sets `failed` and later appends do nothing,
 * so a writer checks once, at the end. `data` ends in a NUL that `length` does not count. */
typedef struct twin_text {
    char *data;
    size_t length, capacity;
    bool failed;
} twin_text;

void twin_text_append(twin_text *text, const void *bytes, size_t length);
void twin_text_add(twin_text *text, const char *string);
void twin_text_format(twin_text *text, const char *format, ...) TWIN_PRINTF(2, 3);
void twin_text_vformat(twin_text *text, const char *format, va_list args) TWIN_PRINTF(2, 0);

/* Any bytes as UTF-8 that a terminal, JSON and XML all take: what is invalid, and each control
 * character but tab and newline, becomes U+FFFD, and carriage returns are dropped. */
void twin_text_add_printable(twin_text *out, const char *bytes, size_t length);

/* twin_text_format(), made printable likewise. */
void twin_printable_format(twin_text *out, const char *format, ...) TWIN_PRINTF(2, 3);

/* Any bytes as a string literal of C, with its quotes. */
void twin_text_add_literal(twin_text *out, const char *bytes, size_t length);

/* Never NULL. */
const char *twin_text_string(const twin_text *text);
twin_status twin_text_status(const twin_text *text);
void twin_text_release(twin_text *text);

/* Moves the text into an arena whose `escape` is set. */
const char *twin_text_keep(twin_text *text, twin_arena *arena);

/* A word as a POSIX shell needs it. */
const char *twin_shell_quote(twin_arena *arena, const char *word);

/* The length of the byte order mark that editors on Windows start a file with, or 0. */
size_t twin_byte_order_mark(const char *bytes, size_t length);

/* "UTF-16" or "UTF-32" for text that starts as those encodings do, and otherwise NULL. */
const char *twin_wide_encoding(const char *bytes, size_t length);

/* For the bytes of a text file: steps past a byte order mark, and refuses what is not text
 * or has a wide encoding. */
twin_status twin_require_utf8(const char *name, const char **bytes, size_t *length);

/* Whether a string is an identifier of C, in ASCII. */
bool twin_is_identifier(const char *string);

#endif
