/* A file's text to tokens, taking every branch of each #if. Nothing here is an error: the text may
 * be a fragment, a template, or another language with OpenCL C in its strings. */
#include "core/file.h"
#include "diffcheck/scan/tree.h"
#include "emu/front/pp/pp.h"

#include <string.h>

/* An #if that is open. */
typedef struct condition {
    struct condition *outer;
    long depth;       /* of brackets, where it began */
    bool skips;       /* this branch */
    bool is_lopsided; /* a branch left brackets open or closed others', as will the rest */
} condition;

typedef struct file_reader {
    twin_scan *scan;
    twin_scan_file *file;
    twin_lexer lexer;
    long depth;
    condition *condition;
} file_reader;

twin_scan_name *twin_scan_intern(twin_scan *scan, const char *text, size_t length)
{
    twin_name *name = twin_name_intern(&scan->lexicon, text, length);
    if (!name->binding) {
        name->binding = twin_arena_copy(scan->arena, &(twin_scan_name){.text = name->text},
                                        sizeof(twin_scan_name));
    }
    return name->binding;
}

/* A `}` also closes any other bracket that was left open, so that one slip spoils little. While a
 * bracket is open, its `close` is the open one before it. */
twin_scan_tokens twin_scan_pair(twin_arena *arena, twin_scan_token *tokens, size_t count)
{
    TWIN_PUSH(arena, tokens, count, (twin_scan_token){0});
    twin_scan_token *open = NULL;
    for (twin_scan_token *token = tokens; token < tokens + count; token++) {
        const char kind = token->kind;
        token->close = token;
        bool closes = open && (!kind || kind == '}' || (strchr(")]", kind) && open->kind != '{'));
        while (closes && open) {
            twin_scan_token *opener = open;
            open = opener->close;
            opener->close = token;
            closes = !kind || (kind == '}' && opener->kind != '{');
        }
        if (kind && strchr("([{", kind)) {
            token->close = open;
            open = token;
        }
    }
    return (twin_scan_tokens){tokens, tokens + count - 1};
}

bool twin_scan_is(const twin_scan_token *token, const char *word)
{
    return token->name && strcmp(token->name->text, word) == 0;
}

twin_scan_token *twin_scan_skip(const twin_scan_token *token)
{
    return token->close + (token->close->kind != 0);
}

twin_scan_tokens *twin_scan_split(twin_arena *arena, twin_scan_token *bracket, size_t *count)
{
    twin_scan_tokens *items = NULL;
    *count = 0;
    for (twin_scan_token *end = bracket; end + 1 < bracket->close;) {
        twin_scan_token *start = ++end;
        while (end < bracket->close && end->kind != ',') {
            end = twin_scan_skip(end);
        }
        TWIN_PUSH(arena, items, *count, ((twin_scan_tokens){start, end}));
    }
    return items;
}

/* Of kind 0 at the end of the file, or of a directive. */
static twin_scan_token next_token(file_reader *in, bool *starts_line)
{
    twin_token token;
    twin_lex_token(&in->lexer, &token);
    *starts_line = token.flags & TWIN_TOKEN_LINE_START;
    twin_scan_token out = {token.kind == TWIN_TOKEN_END ? 0 : TWIN_SCAN_OTHER, .at = token.at};
    if (token.kind == TWIN_TOKEN_NAME || token.kind == TWIN_TOKEN_NUMBER) {
        out.kind = TWIN_SCAN_WORD;
        out.name = twin_scan_intern(in->scan, token.text, token.length);
    } else if (token.kind == TWIN_TOKEN_HASH_HASH) {
        out.kind = TWIN_SCAN_PASTE;
    } else if (token.kind >= TWIN_TOKEN_LPAREN && token.kind != TWIN_TOKEN_EQ) {
        out.kind = *twin_token_kind_text(token.kind);
    }
    return out;
}

/* `rest` starts at the macro's name. */
static void read_macro(file_reader *in, twin_scan_tokens rest)
{
    twin_scan_token *after = rest.begin + 1;
    twin_scan_routine macro = {rest.begin, in->file, true, .body = {after, rest.end}};
    macro.takes_arguments =
        after->kind == '(' && after->at == rest.begin->at + strlen(rest.begin->name->text);
    if (macro.takes_arguments) {
        macro.params = twin_scan_split(in->scan->arena, after, &macro.param_count);
        macro.body.begin = twin_scan_skip(after);
    }
    twin_scan_define(in->scan, &macro);
}

/* The name may be in quotes, in brackets, or inside a macro's parentheses. */
static void read_include(file_reader *in, const char *text)
{
    text += strspn(text, " \t\"<");
    const char *end = text + strcspn(text, " \t\n\">)"), *name = end;
    while (name > text && !strchr("/\\(", name[-1])) {
        name--;
    }
    TWIN_PUSH(in->scan->arena, in->file->includes, in->file->include_count,
              twin_arena_string(in->scan->arena, name, (size_t)(end - name)));
}

static void read_directive(file_reader *in)
{
    twin_arena *arena = in->scan->arena;
    twin_scan_token *tokens = NULL, token;
    size_t count = 0;
    in->lexer.in_directive = true;
    const twin_scan_name *name = next_token(in, &(bool){0}).name;
    const char *directive = name ? name->text : "", *text = in->lexer.next;
    while ((token = next_token(in, &(bool){0})).kind) {
        TWIN_PUSH(arena, tokens, count, token);
    }
    in->lexer.in_directive = false;

    const twin_scan_tokens rest = twin_scan_pair(arena, tokens, count);
    const bool never = count == 1 && twin_scan_is(rest.begin, "0");
    condition *open = in->condition;
    if (strcmp(directive, "define") == 0 && rest.begin->name &&
        (!open->skips || open->is_lopsided)) {
        read_macro(in, rest);
    } else if (strcmp(directive, "include") == 0) {
        read_include(in, text);
    } else if (strncmp(directive, "if", 2) == 0) {
        const condition inner = {open, in->depth, open->skips || never, false};
        in->condition = twin_arena_copy(arena, &inner, sizeof inner);
    } else if (open->outer && strcmp(directive, "endif") == 0) {
        in->condition = open->outer;
    } else if (open->outer && strncmp(directive, "el", 2) == 0) {
        open->is_lopsided |= in->depth != open->depth;
        open->skips = open->outer->skips || open->is_lopsided || never;
    }
}

static void read_file(twin_scan *scan, twin_scan_file *file, const char *text, size_t length)
{
    /* The second part closes a comment that is left open, which the lexer would refuse. */
    const twin_source_file parts[] = {{file->path, text, length}, {"", "\n/**/", strlen("\n/**/")}};
    twin_input cleaned;
    twin_input_read(&cleaned, scan->arena, parts, TWIN_COUNT(parts));
    if (cleaned.length >= UINT32_MAX - twin_input_next_base(&scan->lexicon)) {
        twin_arena_fail(scan->arena, TWIN_ERR_ARGUMENT,
                        "%s: one scan takes at most 4 GiB of source", file->path);
    }
    const twin_input *input = twin_input_add(&scan->lexicon, &cleaned, false);
    file_reader in = {scan, file, .condition = &(condition){0}};
    in.lexer = (twin_lexer){.diag = &(twin_diag){.lexicon = &scan->lexicon},
                            .text = input->text,
                            .next = input->text,
                            .base = input->base,
                            .flags = TWIN_TOKEN_LINE_START};
    twin_scan_token *code = NULL, token;
    size_t count = 0;
    for (bool starts_line; (token = next_token(&in, &starts_line)).kind;) {
        if (token.kind == '#' && starts_line) {
            read_directive(&in);
        } else if (!in.condition->skips) {
            in.depth += (strchr("([{", token.kind) != NULL) - (strchr(")]}", token.kind) != NULL);
            TWIN_PUSH(scan->arena, code, count, token);
        }
    }
    file->code = twin_scan_pair(scan->arena, code, count);
}

/* A host's text with spaces for its quotes and escapes, so that its strings read as code. */
static const char *open_strings(twin_arena *arena, const char *text, size_t length)
{
    char *open = twin_arena_string(arena, text, length);
    for (size_t i = 0; i < length; i++) {
        if (open[i] == '\\' && !strchr("\r\n", open[i + 1])) {
            open[i] = open[i + 1] = ' ';
        } else if (strchr("\"'`", open[i])) {
            open[i] = ' ';
        }
    }
    return open;
}

#define OPENCL_C ".cl.clh.clc.ocl"

bool twin_scan_takes(const char *path)
{
    return twin_path_has_extension(
        path, OPENCL_C ".h.inc.inl.opencl.comp.c.cc.cpp.cxx.hh.hpp.m.mm.py.java.cs.rs.go.jl.in");
}

twin_scan *twin_scan_create(twin_arena *arena)
{
    return twin_arena_copy(arena, &(twin_scan){arena, .lexicon.arena = arena}, sizeof(twin_scan));
}

/* A host's other code would only add names that happen to be a kernel's too. */
void twin_scan_add(twin_scan *scan, const char *path, const char *text, size_t length)
{
    static const char *const signs[] = {"kernel ",  "KERNEL",  "__local", "local ",
                                        "__global", "cmpxchg", "select(", "compare_exchange"};
    const bool is_host = !twin_path_has_extension(path, OPENCL_C);
    bool is_wanted = !is_host;
    for (size_t i = 0; i < TWIN_COUNT(signs) && !is_wanted; i++) {
        is_wanted = memmem(text, length, signs[i], strlen(signs[i]));
    }
    if (is_wanted) {
        twin_scan_file *file = TWIN_NEW(scan->arena, twin_scan_file);
        file->path = twin_arena_format(scan->arena, "%s", path);
        read_file(scan, file, is_host ? open_strings(scan->arena, text, length) : text, length);
        TWIN_PUSH(scan->arena, scan->files, scan->file_count, file);
    }
}
