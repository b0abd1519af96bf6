/* Finding the functions among tokens, and the routines that a name stands for. */
#include "core/file.h"
#include "diffcheck/scan/tree.h"

#include <string.h>

enum {
    MOST_HEAD_TOKENS = 64,
    MOST_MACRO_DEPTH = 4,
    MOST_ALTERNATIVES = 8,         /* definitions of one macro that are expanded */
    MOST_EXPANDED_TOKENS = 1 << 22 /* for one file */
};

void twin_scan_define(twin_scan *scan, const twin_scan_routine *routine)
{
    twin_scan_routine *kept = twin_arena_copy(scan->arena, routine, sizeof *routine);
    twin_scan_name *name = kept->title->name;
    TWIN_PUSH(scan->arena, name->routines, name->routine_count, kept);
    if (!kept->is_macro) {
        TWIN_PUSH(scan->arena, scan->functions, scan->function_count, kept);
    }
}

/* Its own file, one that it includes, one beside it, or any: hosts join files as they like. */
static unsigned nearness(const twin_scan_file *file, const twin_scan_file *from)
{
    const char *name = twin_path_name(file->path);
    const bool is_beside = twin_path_name(from->path) - from->path == name - file->path &&
                           strncmp(file->path, from->path, (size_t)(name - file->path)) == 0;
    bool is_included = false;
    for (size_t i = 0; i < from->include_count; i++) {
        is_included |= strcmp(from->includes[i], name) == 0;
    }
    return file == from ? 4 : 2U * is_included + is_beside;
}

twin_scan_routine **twin_scan_resolve(twin_scan *scan, const twin_scan_token *use,
                                      const twin_scan_file *from)
{
    static twin_scan_routine *none;
    twin_scan_routine **nearest = NULL;
    size_t count = 0;
    unsigned best = 0;
    for (size_t i = 0; use->name && i < use->name->routine_count; i++) {
        twin_scan_routine *routine = use->name->routines[i];
        const unsigned own = nearness(routine->file, from);
        count = own > best ? 0 : count;
        best = own > best ? own : best;
        if (own == best && (use[1].kind == '(' || !routine->takes_arguments)) {
            TWIN_PUSH(scan->arena, nearest, count, routine);
        }
    }
    if (count) {
        TWIN_PUSH(scan->arena, nearest, count, NULL);
    }
    return count ? nearest : &none;
}

/* Defines `name(...) {...}`, or `WRAP(name)(...) {...}`, if that is what starts at the token, and
 * gives its opening brace. */
static twin_scan_token *take_function(twin_scan *scan, const twin_scan_file *file,
                                      twin_scan_tokens code, twin_scan_token *token)
{
    twin_scan_token *list = token + 1, *name = token, *body = twin_scan_skip(list);
    if (list->kind == '(' && body->kind == '(') {
        name = list[1].name ? list + 1 : token;
        list = body;
        body = twin_scan_skip(list);
    }
    while (twin_scan_is(body, "__attribute__") && body[1].kind == '(') {
        body = twin_scan_skip(body + 1);
    }
    if (list->kind != '(' || body->kind != '{') {
        return NULL;
    }
    twin_scan_routine function = {name, file, .takes_arguments = true, .head = {token, token},
                                  .body = {body + 1, body->close}};
    while (function.head.begin > code.begin && token - function.head.begin < MOST_HEAD_TOKENS &&
           !strchr(";{}", function.head.begin[-1].kind)) {
        function.head.begin--;
    }
    function.params = twin_scan_split(scan->arena, list, &function.param_count);
    twin_scan_define(scan, &function);
    return body;
}

/* Every token of the expansion is placed at the use. */
static twin_scan_tokens expand(twin_scan *scan, const twin_scan_routine *macro,
                               twin_scan_token *use)
{
    size_t arg_count = 0, count = 0;
    twin_scan_tokens *args =
        macro->takes_arguments ? twin_scan_split(scan->arena, use + 1, &arg_count) : NULL;
    twin_scan_token *tokens = NULL;
    for (twin_scan_token *token = macro->body.begin; token < macro->body.end; token++) {
        twin_scan_tokens value = {token, token + 1};
        for (size_t i = 0; token->name && i < macro->param_count && i < arg_count; i++) {
            value = macro->params[i].begin->name == token->name ? args[i] : value;
        }
        for (const twin_scan_token *part = value.begin;
             part < value.end && part->kind && scan->expanded_tokens++ < MOST_EXPANDED_TOKENS;
             part++) {
            if (part->name && count > 1 && tokens[count - 1].kind == TWIN_SCAN_PASTE &&
                tokens[count - 2].name) {
                twin_scan_token *left = &tokens[--count - 1];
                const char *joined = twin_arena_format(scan->arena, "%.200s%.200s",
                                                       left->name->text, part->name->text);
                left->name = twin_scan_intern(scan, joined, strlen(joined));
            } else {
                TWIN_PUSH(scan->arena, tokens, count,
                          ((twin_scan_token){part->kind, .at = use->at, .name = part->name}));
            }
        }
    }
    return twin_scan_pair(scan->arena, tokens, count);
}

/* Bodies are searched too, since a host's function may hold a kernel in a string. Macros are
 * expanded only outside them. */
static void find_functions(twin_scan *scan, const twin_scan_file *file, twin_scan_tokens code,
                           unsigned depth)
{
    const twin_scan_token *outside = code.begin;
    for (twin_scan_token *token = code.begin; token < code.end; token++) {
        if (!token->name || twin_scan_is(token, "if") || twin_scan_is(token, "for") ||
            twin_scan_is(token, "while") || twin_scan_is(token, "switch") ||
            twin_scan_is(token, "__attribute__")) {
            continue;
        }
        twin_scan_token *body = take_function(scan, file, code, token);
        if (body) {
            outside = token >= outside ? twin_scan_skip(body) : outside;
            token = body;
        } else if (token >= outside && depth < MOST_MACRO_DEPTH &&
                   scan->expanded_tokens < MOST_EXPANDED_TOKENS) {
            twin_scan_routine **found = twin_scan_resolve(scan, token, file);
            for (size_t i = 0; found[i] && i < MOST_ALTERNATIVES; i++) {
                if (found[i]->is_macro) {
                    find_functions(scan, file, expand(scan, found[i], token), depth + 1);
                }
            }
        }
    }
}

void twin_scan_find_functions(twin_scan *scan, const twin_scan_file *file)
{
    scan->expanded_tokens = 0;
    find_functions(scan, file, file->code, 0);
}
