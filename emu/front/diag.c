/* Errors and warnings about the source. */
#include "emu/front/diag.h"

/* Generated source has very long lines: this much is shown on each side of the caret. */
enum {
    CONTEXT_BYTES = 120
};

static bool continues_character(char c)
{
    return ((unsigned char)c & 0xc0) == 0x80;
}

static void write_excerpt(twin_text *out, const twin_lexicon *lexicon, twin_pos at,
                          twin_place place)
{
    size_t length;
    const char *line = twin_pos_line(lexicon, at, &length);
    const size_t caret = place.column - 1;
    size_t first = caret > CONTEXT_BYTES ? caret - CONTEXT_BYTES : 0;
    size_t last = length > caret + CONTEXT_BYTES ? caret + CONTEXT_BYTES : length;
    while (first < caret && continues_character(line[first])) {
        first++;
    }
    while (last < length && last > caret && continues_character(line[last])) {
        last--;
    }

    const size_t before_gutter = out->length;
    twin_text_format(out, "%5u", place.line);
    const int gutter = (int)(out->length - before_gutter);
    twin_text_add(out, first ? " | ..." : " | ");
    for (size_t i = first; i < last; i++) {
        /* Control characters would reach the user's terminal. */
        const bool shown = (unsigned char)line[i] >= ' ' || line[i] == '\t';
        twin_text_append(out, shown ? &line[i] : " ", 1);
    }
    twin_text_format(out, "%s\n%*s | %s", last < length ? "..." : "", gutter, "",
                     first ? "   " : "");
    for (size_t i = first; i < caret && i < length; i++) {
        if (!continues_character(line[i])) {
            twin_text_add(out, line[i] == '\t' ? "\t" : " ");
        }
    }
    twin_text_add(out, "^\n");
}

static void write_message(twin_text *out, const twin_lexicon *lexicon, twin_pos at,
                          const char *severity, const char *message)
{
    const twin_place place = twin_pos_place(lexicon, at);
    if (place.column == 0) {
        twin_text_format(out, "%s: %s\n", severity, message);
        return;
    }
    twin_text_format(out, "%s:%u:%u: %s: %s\n", place.file, place.line, place.column, severity,
                     message);
    write_excerpt(out, lexicon, at, place);
}

static _Noreturn void fail(twin_diag *diag, twin_pos at, twin_pos spelled, const char *message)
{
    twin_text text = {0};
    write_message(&text, diag->lexicon, at, "error", message);
    if (spelled && spelled != at && !twin_pos_is_builtin(diag->lexicon, spelled)) {
        write_message(&text, diag->lexicon, spelled, "note", "expanded from this macro");
    }
    if (diag->log) {
        twin_text_add(diag->log, twin_text_string(&text));
    }
    const twin_status status =
        text.failed ? twin_fail_memory()
                    : twin_fail(TWIN_ERR_SOURCE, "%.*s", (int)text.length - 1, text.data);
    twin_text_release(&text);
    twin_arena_escape(diag->lexicon->arena, status);
}

void twin_diag_error(twin_diag *diag, twin_pos at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = twin_arena_vformat(diag->lexicon->arena, format, args);
    va_end(args);
    fail(diag, at, 0, message);
}

void twin_diag_token_error(twin_diag *diag, const twin_token *token, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = twin_arena_vformat(diag->lexicon->arena, format, args);
    va_end(args);
    fail(diag, token->at, token->spelled, message);
}

void twin_diag_warning(twin_diag *diag, twin_pos at, const char *format, ...)
{
    if (diag->no_warnings || diag->warning_count >= TWIN_MAX_WARNINGS) {
        return;
    }
    diag->warning_count++;
    va_list args;
    va_start(args, format);
    const char *message = twin_arena_vformat(diag->lexicon->arena, format, args);
    va_end(args);
    if (diag->warnings_are_errors) {
        fail(diag, at, 0, message);
    }
    if (diag->log) {
        write_message(diag->log, diag->lexicon, at, "warning", message);
    }
}
