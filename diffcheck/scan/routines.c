/* Finding the functions among words, and the routine that a name stands for. */
#include "core/file.h"
#include "diffcheck/scan/tree.h"

#include <string.h>

enum {
    MOST_HEAD_WORDS = 64,
    MOST_MACRO_DEPTH = 4,
    MOST_ALTERNATIVES = 8, /* definitions of one macro that are looked into */
    MOST_EXPANDED_WORDS = 1 << 22
};

void twin_scan_define(twin_scan *scan, const twin_routine *routine)
{
    twin_routine *kept = twin_arena_copy(&scan->arena, routine, sizeof *routine);
    TWIN_PUSH(&scan->arena, kept->name->routines, kept->name->routine_count, kept);
    if (!kept->is_macro) {
        TWIN_PUSH(&scan->arena, scan->functions, scan->function_count, kept);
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

static bool means(const twin_word *word, const char *const *names, unsigned depth)
{
    if (word->mark != TWIN_WORD_NAME) {
        return false;
    }
    for (const char *const *name = names; *name; name++) {
        if (strcmp(word->name->text, *name) == 0) {
            return true;
        }
    }
    for (size_t i = 0; depth && i < word->name->routine_count && i < MOST_ALTERNATIVES; i++) {
        const twin_routine *macro = word->name->routines[i];
        if (!macro->is_macro || macro->takes_arguments ||
            macro->body.end - macro->body.begin > MOST_ALTERNATIVES) {
            continue;
        }
        for (const twin_word *part = macro->body.begin; part < macro->body.end; part++) {
            if (means(part, names, depth - 1)) {
                return true;
            }
        }
    }
    return false;
}

bool twin_word_means(const twin_word *word, const char *const *names)
{
    return means(word, names, MOST_MACRO_DEPTH - 1);
}

/* A name such as KERNEL_FQ that nothing defines is taken for a -D value that gives `kernel`. */
bool twin_routine_is_kernel(const twin_routine *routine)
{
    static const char *const qualifiers[] = {"kernel", "__kernel", NULL};
    static const char *const results[] = {"void", NULL};
    bool is_qualified = false;
    for (const twin_word *word = routine->head.begin; word < routine->head.end; word++) {
        if (is_qualified && twin_word_means(word, results)) {
            return true;
        }
        bool is_kernel = twin_word_means(word, qualifiers);
        if (is_kernel && twin_word_means(word, results)) {
            return true;
        }
        is_qualified |= is_kernel || (word->name && !word->name->routine_count &&
                                      strstr(word->name->text, "KERNEL"));
    }
    return false;
}

static bool is_keyword(twin_words within, const twin_word *word)
{
    static const char *const keywords[] = {"if", "for", "while", "switch", "__attribute__"};
    for (size_t i = 0; i < TWIN_COUNT(keywords); i++) {
        if (twin_word_is(within, word, keywords[i])) {
            return true;
        }
    }
    return false;
}

/* Defines `name(...) {...}`, or `WRAP(name)(...) {...}`, if that is what starts at the word. */
static twin_word *take_function(twin_scan *scan, const twin_scan_file *file, twin_words code,
                                twin_word *word)
{
    twin_word *list = word + 1;
    twin_word *name = word;
    twin_word *body = twin_word_skip(code, list);
    if (twin_word_has_mark(code, body, '(')) {
        name = twin_word_has_mark(code, list + 1, TWIN_WORD_NAME) ? list + 1 : word;
        list = body;
        body = twin_word_skip(code, list);
    }
    while (twin_word_is(code, body, "__attribute__") && twin_word_has_mark(code, body + 1, '(')) {
        body = twin_word_skip(code, body + 1);
    }
    if (!twin_word_has_mark(code, body, '{')) {
        return NULL;
    }
    twin_routine function = {name->name,           file,
                             name->line,           .takes_arguments = true,
                             .head = {word, word}, .body = twin_word_inside(code, body)};
    while (function.head.begin > code.begin && word - function.head.begin < MOST_HEAD_WORDS &&
           !strchr(";{}", function.head.begin[-1].mark)) {
        function.head.begin--;
    }
    function.params =
        twin_words_split(&scan->arena, twin_word_inside(code, list), &function.param_count);
    twin_scan_define(scan, &function);
    return body;
}

/* Joins, in place, the words on either side of each ##. */
static twin_words paste(twin_scan *scan, twin_words words)
{
    twin_word *to = words.begin;
    for (twin_word *word = words.begin; word < words.end; word++) {
        if (word->mark == TWIN_WORD_PASTE && to > words.begin && to[-1].name &&
            word + 1 < words.end && word[1].name) {
            const char *joined = twin_arena_format(&scan->arena, "%.200s%.200s", to[-1].name->text,
                                                   (++word)->name->text);
            to[-1].name = twin_scan_intern(scan, joined, strlen(joined));
        } else {
            *to++ = *word;
        }
    }
    return (twin_words){words.begin, to};
}

static twin_words expand(twin_scan *scan, const twin_routine *macro, twin_words list, uint32_t line)
{
    size_t arg_count = 0;
    twin_words *args = twin_words_split(&scan->arena, list, &arg_count);
    twin_word *words = NULL;
    size_t count = 0;
    for (twin_word *word = macro->body.begin; word < macro->body.end; word++) {
        twin_words value = {word, word + 1};
        for (size_t i = 0; word->name && i < macro->param_count && i < arg_count; i++) {
            value = macro->params[i].begin->name == word->name ? args[i] : value;
        }
        for (; value.begin < value.end && scan->expanded_words++ < MOST_EXPANDED_WORDS;
             value.begin++) {
            TWIN_PUSH(&scan->arena, words, count,
                      ((twin_word){value.begin->mark, value.begin->name, .line = line}));
        }
    }
    words = words ? words : TWIN_NEW(&scan->arena, twin_word);
    twin_words expansion = paste(scan, (twin_words){words, words + count});
    twin_words_pair(&scan->arena, expansion);
    return expansion;
}

static void find_functions(twin_scan *scan, const twin_scan_file *file, twin_words code,
                           unsigned depth);

static void find_in_macros(twin_scan *scan, const twin_scan_file *file, twin_words code,
                           twin_word *use, unsigned depth)
{
    unsigned nearness = twin_name_nearness(use->name, file);
    bool has_list = twin_word_has_mark(code, use + 1, '(');
    size_t count = use->name->routine_count;
    for (size_t i = 0; i < count && i < MOST_ALTERNATIVES; i++) {
        const twin_routine *macro = use->name->routines[i];
        if (macro->is_macro && (has_list || !macro->takes_arguments) &&
            twin_routine_nearness(macro, file) == nearness) {
            twin_words list =
                macro->takes_arguments ? twin_word_inside(code, use + 1) : (twin_words){use, use};
            find_functions(scan, file, expand(scan, macro, list, use->line), depth + 1);
        }
    }
}

/* Bodies are searched too, since a host's function may hold a kernel in a string. */
static void find_functions(twin_scan *scan, const twin_scan_file *file, twin_words code,
                           unsigned depth)
{
    const twin_word *outside = code.begin;
    for (twin_word *word = code.begin; word < code.end; word++) {
        if (word->mark != TWIN_WORD_NAME || is_keyword(code, word)) {
            continue;
        }
        twin_word *body =
            twin_word_has_mark(code, word + 1, '(') ? take_function(scan, file, code, word) : NULL;
        if (body && word >= outside) {
            outside = twin_word_skip(code, body);
        } else if (word >= outside && depth < MOST_MACRO_DEPTH &&
                   scan->expanded_words < MOST_EXPANDED_WORDS) {
            find_in_macros(scan, file, code, word, depth);
        }
        word = body ? body : word;
    }
}

void twin_scan_find_functions(twin_scan *scan, const twin_scan_file *file)
{
    scan->expanded_words = 0;
    find_functions(scan, file, file->code, 0);
}
