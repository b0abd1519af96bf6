/* Finding the functions among tokens, and the routine that a name stands for. */
#include "core/file.h"
#include "diffcheck/scan/tree.h"

#include <string.h>

enum {
    MOST_HEAD_TOKENS = 64,
    MOST_MACRO_DEPTH = 4,
    MOST_ALTERNATIVES = 8, /* definitions of one macro that are looked into */
    MOST_EXPANDED_TOKENS = 1 << 22
};

void twin_scan_define(twin_scan *scan, const twin_routine *routine)
{
    twin_routine *kept = twin_arena_copy(scan->arena, routine, sizeof *routine);
    TWIN_PUSH(scan->arena, kept->name->routines, kept->name->routine_count, kept);
    if (!kept->is_macro) {
        TWIN_PUSH(scan->arena, scan->functions, scan->function_count, kept);
    }
}

/* Its own file, one that it includes, one beside it, or any: hosts join files as they like. */
unsigned twin_routine_nearness(const twin_routine *routine, const twin_scan_file *from)
{
    if (routine->file == from) {
        return 4;
    }
    const char *path = routine->file->path;
    const char *name = twin_path_name(path);
    bool is_beside = twin_path_name(from->path) - from->path == name - path &&
                     strncmp(path, from->path, (size_t)(name - path)) == 0;
    for (size_t i = 0; i < from->include_count; i++) {
        if (strcmp(from->includes[i], name) == 0) {
            return 2U + is_beside;
        }
    }
    return is_beside;
}

unsigned twin_name_nearness(const twin_scan_name *name, const twin_scan_file *from)
{
    unsigned best = 0;
    for (size_t i = 0; i < name->routine_count; i++) {
        unsigned nearness = twin_routine_nearness(name->routines[i], from);
        best = nearness > best ? nearness : best;
    }
    return best;
}

static bool means(const twin_raw_token *token, const char *const *names, unsigned depth)
{
    if (token->kind != TWIN_RAW_NAME) {
        return false;
    }
    for (const char *const *name = names; *name; name++) {
        size_t stem = strcspn(*name, "*");
        if (strncmp(token->name->text, *name, stem + !(*name)[stem]) == 0) {
            return true;
        }
    }
    for (size_t i = 0; depth && i < token->name->routine_count && i < MOST_ALTERNATIVES; i++) {
        const twin_routine *macro = token->name->routines[i];
        if (!macro->is_macro || macro->takes_arguments ||
            macro->body.end - macro->body.begin > MOST_ALTERNATIVES) {
            continue;
        }
        for (const twin_raw_token *part = macro->body.begin; part < macro->body.end; part++) {
            if (means(part, names, depth - 1)) {
                return true;
            }
        }
    }
    return false;
}

bool twin_raw_token_means(const twin_raw_token *token, const char *const *names)
{
    return means(token, names, MOST_MACRO_DEPTH - 1);
}

/* A name such as KERNEL_FQ that nothing defines is taken for a -D value that gives `kernel`. */
bool twin_routine_is_kernel(const twin_routine *routine)
{
    static const char *const qualifiers[] = {"kernel", "__kernel", NULL};
    static const char *const results[] = {"void", NULL};
    bool is_qualified = false;
    for (const twin_raw_token *token = routine->head.begin; token < routine->head.end; token++) {
        if (is_qualified && twin_raw_token_means(token, results)) {
            return true;
        }
        bool is_kernel = twin_raw_token_means(token, qualifiers);
        if (is_kernel && twin_raw_token_means(token, results)) {
            return true;
        }
        is_qualified |= is_kernel || (token->name && !token->name->routine_count &&
                                      strstr(token->name->text, "KERNEL"));
    }
    return false;
}

/* Defines `name(...) {...}`, or `WRAP(name)(...) {...}`, if that is what starts at the token. */
static twin_raw_token *take_function(twin_scan *scan, const twin_scan_file *file,
                                     twin_raw_tokens code, twin_raw_token *token)
{
    twin_raw_token *list = token + 1;
    twin_raw_token *name = token;
    twin_raw_token *body = twin_raw_token_skip(code, list);
    if (twin_raw_token_has_kind(code, body, '(')) {
        name = twin_raw_token_has_kind(code, list + 1, TWIN_RAW_NAME) ? list + 1 : token;
        list = body;
        body = twin_raw_token_skip(code, list);
    }
    while (twin_raw_token_is(code, body, "__attribute__") &&
           twin_raw_token_has_kind(code, body + 1, '(')) {
        body = twin_raw_token_skip(code, body + 1);
    }
    if (!twin_raw_token_has_kind(code, body, '{')) {
        return NULL;
    }
    twin_routine function = {name->name,
                             file,
                             name->line,
                             .takes_arguments = true,
                             .head = {token, token},
                             .body = twin_raw_token_inside(code, body)};
    while (function.head.begin > code.begin && token - function.head.begin < MOST_HEAD_TOKENS &&
           !strchr(";{}", function.head.begin[-1].kind)) {
        function.head.begin--;
    }
    function.params = twin_raw_tokens_split(scan->arena, twin_raw_token_inside(code, list),
                                            &function.param_count);
    twin_scan_define(scan, &function);
    return body;
}

/* Joins, in place, the tokens on either side of each ##. */
static twin_raw_tokens paste(twin_scan *scan, twin_raw_tokens tokens)
{
    twin_raw_token *to = tokens.begin;
    for (twin_raw_token *token = tokens.begin; token < tokens.end; token++) {
        if (token->kind == TWIN_RAW_PASTE && to > tokens.begin && to[-1].name &&
            token + 1 < tokens.end && token[1].name) {
            const char *joined = twin_arena_format(scan->arena, "%.200s%.200s", to[-1].name->text,
                                                   (++token)->name->text);
            to[-1].name = twin_scan_intern(scan, joined, strlen(joined));
        } else {
            *to++ = *token;
        }
    }
    return (twin_raw_tokens){tokens.begin, to};
}

static twin_raw_tokens expand(twin_scan *scan, const twin_routine *macro, twin_raw_tokens list,
                              uint32_t line)
{
    size_t arg_count = 0;
    twin_raw_tokens *args = twin_raw_tokens_split(scan->arena, list, &arg_count);
    twin_raw_token *tokens = NULL;
    size_t count = 0;
    for (twin_raw_token *token = macro->body.begin; token < macro->body.end; token++) {
        twin_raw_tokens value = {token, token + 1};
        for (size_t i = 0; token->name && i < macro->param_count && i < arg_count; i++) {
            value = macro->params[i].begin->name == token->name ? args[i] : value;
        }
        for (; value.begin < value.end && scan->expanded_tokens++ < MOST_EXPANDED_TOKENS;
             value.begin++) {
            TWIN_PUSH(scan->arena, tokens, count,
                      ((twin_raw_token){value.begin->kind, value.begin->name, .line = line}));
        }
    }
    tokens = tokens ? tokens : TWIN_NEW(scan->arena, twin_raw_token);
    twin_raw_tokens expansion = paste(scan, (twin_raw_tokens){tokens, tokens + count});
    twin_raw_tokens_pair(scan->arena, expansion);
    return expansion;
}

static void find_functions(twin_scan *scan, const twin_scan_file *file, twin_raw_tokens code,
                           unsigned depth);

static void find_in_macros(twin_scan *scan, const twin_scan_file *file, twin_raw_tokens code,
                           twin_raw_token *use, unsigned depth)
{
    unsigned nearness = twin_name_nearness(use->name, file);
    bool has_list = twin_raw_token_has_kind(code, use + 1, '(');
    size_t count = use->name->routine_count;
    for (size_t i = 0; i < count && i < MOST_ALTERNATIVES; i++) {
        const twin_routine *macro = use->name->routines[i];
        if (macro->is_macro && (has_list || !macro->takes_arguments) &&
            twin_routine_nearness(macro, file) == nearness) {
            twin_raw_tokens list = macro->takes_arguments ? twin_raw_token_inside(code, use + 1)
                                                          : (twin_raw_tokens){use, use};
            find_functions(scan, file, expand(scan, macro, list, use->line), depth + 1);
        }
    }
}

/* Bodies are searched too, since a host's function may hold a kernel in a string. */
static void find_functions(twin_scan *scan, const twin_scan_file *file, twin_raw_tokens code,
                           unsigned depth)
{
    static const char *const keywords[] = {"if", "for", "while", "switch", "__attribute__", NULL};
    const twin_raw_token *outside = code.begin;
    for (twin_raw_token *token = code.begin; token < code.end; token++) {
        if (token->kind != TWIN_RAW_NAME || means(token, keywords, 0)) {
            continue;
        }
        twin_raw_token *body = twin_raw_token_has_kind(code, token + 1, '(')
                                   ? take_function(scan, file, code, token)
                                   : NULL;
        if (body && token >= outside) {
            outside = twin_raw_token_skip(code, body);
        } else if (token >= outside && depth < MOST_MACRO_DEPTH &&
                   scan->expanded_tokens < MOST_EXPANDED_TOKENS) {
            find_in_macros(scan, file, code, token, depth);
        }
        token = body ? body : token;
    }
}

void twin_scan_find_functions(twin_scan *scan, const twin_scan_file *file)
{
    scan->expanded_tokens = 0;
    find_functions(scan, file, file->code, 0);
}
