/* A file's text to tokens, taking every branch of each #if. Nothing here is an error: the text may
 * be a fragment, a template, or another language with OpenCL C in its strings. */
#include "core/file.h"
#include "diffcheck/scan/tree.h"

#include <ctype.h>
#include <string.h>

/* An open #if. */
typedef struct condition {
    long depth; /* of brackets, where it began */
    bool skips, was_skipping;
    bool is_lopsided; /* a branch left brackets open or closed others', as will the rest */
} condition;

typedef struct scan_lexer {
    twin_scan *scan;
    twin_scan_file *file;
    const char *next, *end;
    uint32_t line;
    bool in_strings;
    twin_raw_token *code;
    size_t code_count;
    long depth;
    condition *conditions;
    size_t condition_count, condition_room;
} scan_lexer;

static bool is_at(const scan_lexer *in, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(in->end - in->next) >= length && memcmp(in->next, text, length) == 0;
}

static bool is_name_part(char c)
{
    return (c > 0 && isalnum((unsigned char)c)) || c == '_';
}

static void advance(scan_lexer *in)
{
    in->line += *in->next++ == '\n';
}

static void skip_literal(scan_lexer *in)
{
    char quote = *in->next++;
    while (in->next < in->end && *in->next != quote && *in->next != '\n') {
        in->next += *in->next == '\\' && in->end - in->next > 1;
        advance(in);
    }
    in->next += in->next < in->end && *in->next == quote;
}

/* Moves past one space, comment, literal or spliced line end. False if none is next. */
static bool skip_blank(scan_lexer *in)
{
    if (is_at(in, "/*")) {
        for (in->next += 2; in->next < in->end && !is_at(in, "*/");) {
            advance(in);
        }
        in->next += in->next < in->end ? 2 : 0;
    } else if (is_at(in, "//")) {
        while (in->next < in->end && *in->next != '\n') {
            in->next++;
        }
    } else if (*in->next == '\\') {
        in->next += is_at(in, "\\\r\n") ? 2 : 1;
        if (in->next < in->end) {
            advance(in);
        }
    } else if ((*in->next == '"' || *in->next == '\'') && !in->in_strings) {
        skip_literal(in);
    } else if (*in->next != '\n' &&
               (*in->next <= ' ' || *in->next > '~' || strchr("\"'`", *in->next))) {
        in->next++;
    } else {
        return false;
    }
    return true;
}

/* False at the end of the line, which it moves past. */
static bool read_token(scan_lexer *in, twin_raw_token *out)
{
    while (in->next < in->end && skip_blank(in)) {
    }
    if (in->next == in->end) {
        return false;
    }
    const char *start = in->next;
    *out = (twin_raw_token){.kind = *start, .line = in->line};
    if (is_name_part(*start)) {
        while (in->next < in->end && is_name_part(*in->next)) {
            in->next++;
        }
        out->kind = isdigit((unsigned char)*start) ? TWIN_RAW_NUMBER : TWIN_RAW_NAME;
        out->name = twin_scan_intern(in->scan, start, (size_t)(in->next - start));
    } else if (is_at(in, "##")) {
        out->kind = TWIN_RAW_PASTE;
        in->next += 2;
    } else {
        advance(in);
    }
    return out->kind != '\n';
}

static twin_raw_tokens read_rest(scan_lexer *in)
{
    twin_arena *arena = in->scan->arena;
    twin_raw_token *tokens = NULL;
    size_t count = 0;
    for (twin_raw_token token; read_token(in, &token);) {
        TWIN_PUSH(arena, tokens, count, token);
    }
    tokens = tokens ? tokens : TWIN_NEW(arena, twin_raw_token);
    twin_raw_tokens rest = {tokens, tokens + count};
    twin_raw_tokens_pair(arena, rest);
    return rest;
}

static void read_macro(scan_lexer *in, bool is_dead)
{
    twin_raw_token name;
    if (!read_token(in, &name)) {
        return;
    }
    twin_routine macro = {name.name, in->file, name.line, true, .takes_arguments = is_at(in, "(")};
    macro.body = read_rest(in);
    if (macro.takes_arguments) {
        macro.params = twin_raw_tokens_split(in->scan->arena,
                                             twin_raw_token_inside(macro.body, macro.body.begin),
                                             &macro.param_count);
        macro.body.begin = twin_raw_token_skip(macro.body, macro.body.begin);
    }
    if (name.kind == TWIN_RAW_NAME && !is_dead) {
        twin_scan_define(in->scan, &macro);
    }
}

static void read_include(scan_lexer *in)
{
    const char *start = in->next;
    const char *end = start;
    for (; in->next < in->end && *in->next != '\n' && !is_at(in, "//") && !is_at(in, "/*");
         in->next++) {
        if (is_name_part(*in->next) || *in->next == '.' || *in->next == '-') {
            start = end == in->next ? start : in->next;
            end = in->next + 1;
        }
    }
    twin_arena *arena = in->scan->arena;
    TWIN_PUSH(arena, in->file->includes, in->file->include_count,
              twin_arena_string(arena, start, (size_t)(end - start)));
    read_rest(in);
}

static bool is_skipping(const scan_lexer *in)
{
    return in->condition_count && in->conditions[in->condition_count - 1].skips;
}

static void read_condition(scan_lexer *in, const char *directive)
{
    twin_raw_tokens test = read_rest(in);
    bool never = test.end - test.begin == 1 && twin_raw_token_is(test, test.begin, "0");
    bool skipping = is_skipping(in);
    if (strncmp(directive, "if", 2) == 0) {
        if (in->condition_count == in->condition_room) {
            TWIN_PUSH(in->scan->arena, in->conditions, in->condition_room, (condition){0});
        }
        in->conditions[in->condition_count++] =
            (condition){in->depth, skipping || never, skipping, false};
    } else if (in->condition_count && strcmp(directive, "endif") == 0) {
        in->condition_count--;
    } else if (in->condition_count && strncmp(directive, "el", 2) == 0) {
        condition *open = &in->conditions[in->condition_count - 1];
        open->is_lopsided |= in->depth != open->depth;
        open->skips = open->was_skipping || open->is_lopsided || never;
    }
}

static void read_directive(scan_lexer *in)
{
    twin_raw_token token;
    if (!read_token(in, &token)) {
        return;
    }
    const char *directive = token.name ? token.name->text : "";
    if (strcmp(directive, "define") == 0) {
        read_macro(in, is_skipping(in) && !in->conditions[in->condition_count - 1].is_lopsided);
    } else if (strcmp(directive, "include") == 0) {
        read_include(in);
    } else {
        read_condition(in, directive);
    }
}

static void read_line(scan_lexer *in)
{
    twin_raw_token token;
    bool has_token = read_token(in, &token);
    if (has_token && token.kind == '#') {
        read_directive(in);
        return;
    }
    for (; has_token; has_token = read_token(in, &token)) {
        if (!is_skipping(in)) {
            in->depth += (strchr("([{", token.kind) != NULL) - (strchr(")]}", token.kind) != NULL);
            TWIN_PUSH(in->scan->arena, in->code, in->code_count, token);
        }
    }
}

void twin_scan_read(twin_scan *scan, twin_scan_file *file, const char *text, size_t length,
                    bool in_strings)
{
    scan_lexer in = {scan, file, text, text + length, .line = 1, .in_strings = in_strings};
    while (in.next < in.end) {
        read_line(&in);
    }
    file->code.begin = in.code ? in.code : TWIN_NEW(scan->arena, twin_raw_token);
    file->code.end = file->code.begin + in.code_count;
    twin_raw_tokens_pair(scan->arena, file->code);
}
