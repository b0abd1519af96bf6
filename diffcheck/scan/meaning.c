/* What can be told of an expression without its types: its address space, and whether floats take
 * part in it. */
#include "diffcheck/scan/tree.h"

#include <string.h>

enum {
    MOST_ASSIGNMENTS = 6, /* through which a pointer is followed */
    MOST_DECLARATION_WORDS = 64
};

static uint8_t word_space(const twin_word *word)
{
    static const char *const locals[] = {"local", "__local", NULL};
    static const char *const others[] = {"global", "__global", NULL};
    return (twin_word_means(word, locals) ? TWIN_MAY_BE_LOCAL : 0) |
           (twin_word_means(word, others) ? TWIN_MAY_BE_ELSEWHERE : 0);
}

uint8_t twin_words_space(twin_words words)
{
    uint8_t space = 0;
    for (const twin_word *word = words.begin; word < words.end && !space; word++) {
        space = word_space(word);
    }
    return space;
}

/* A parameter's name is its last, outside any brackets. */
static bool find_param(const twin_routine *routine, const twin_scan_name *name, size_t *index)
{
    for (*index = 0; *index < routine->param_count; ++*index) {
        twin_words param = routine->params[*index];
        const twin_scan_name *last = NULL;
        for (twin_word *word = param.begin; word < param.end; word = twin_word_skip(param, word)) {
            last = word->mark == TWIN_WORD_NAME ? word->name : last;
        }
        if (last == name) {
            return true;
        }
    }
    return false;
}

/* From the start of the statement in which a name first appears, up to that name. A struct's or
 * union's braces before it are a part of this. */
static twin_words find_declaration(const twin_routine *routine, const twin_scan_name *name)
{
    twin_words body = routine->body;
    twin_words found = {body.begin, body.begin};
    while (found.end < body.end && found.end->name != name) {
        bool opens_type =
            found.end->mark == '{' && found.end > found.begin &&
            (twin_word_is(body, found.begin, "union") || twin_word_is(body, found.begin, "struct"));
        bool ends = !opens_type && strchr(";{}", found.end->mark);
        found.end = opens_type ? twin_word_skip(body, found.end) : found.end + 1;
        found.begin = ends ? found.end : found.begin;
    }
    bool is_declared = found.end < body.end && found.end - found.begin <= MOST_DECLARATION_WORDS;
    for (const twin_word *word = found.begin; is_declared && word < found.end; word++) {
        is_declared = word->mark != '=' || found.end[-1].mark == ',' || found.end[-1].mark == '*';
    }
    return is_declared ? found : (twin_words){body.end, body.end};
}

static uint8_t expression_space(const twin_scan_call *call, twin_words expression, unsigned depth);

/* 0 for a name that is no variable of the routine's. */
static uint8_t name_space(const twin_scan_call *call, const twin_scan_name *name, unsigned depth)
{
    const twin_routine *routine = call->routine;
    size_t index = 0;
    if (find_param(routine, name, &index)) {
        return call->spaces[index];
    }
    twin_words declaration = find_declaration(routine, name);
    uint8_t declared = twin_words_space(declaration);
    if (declared || declaration.begin == declaration.end || depth == MOST_ASSIGNMENTS ||
        !twin_word_has_mark(routine->body, declaration.end + 1, '=')) {
        return declared;
    }
    twin_words value = {declaration.end + 2, declaration.end + 2};
    while (value.end < routine->body.end && !strchr(",;", value.end->mark)) {
        value.end = twin_word_skip(routine->body, value.end);
    }
    return expression_space(call, value, depth + 1);
}

/* The first qualifier of a cast decides, or else the first variable outside a subscript. */
static uint8_t expression_space(const twin_scan_call *call, twin_words expression, unsigned depth)
{
    for (twin_word *word = expression.begin; word < expression.end;
         word = word->mark == '[' ? twin_word_skip(expression, word) : word + 1) {
        uint8_t space = word_space(word);
        if (!space && word->mark == TWIN_WORD_NAME) {
            space = name_space(call, word->name, depth);
        }
        if (space) {
            return space;
        }
    }
    return 0;
}

uint8_t twin_expression_space(const twin_scan_call *call, twin_words expression)
{
    uint8_t space = expression_space(call, expression, 0);
    return space ? space : TWIN_MAY_BE_ANYWHERE;
}

/* A union or a reinterpretation round a compare-and-swap is there to carry a float's bits. */
static bool mentions_floats(twin_words words)
{
    static const char *const signs[] = {
        "float",         "double",  "half",   "union",    "as_float", "as_double", "atomic_float",
        "atomic_double", "as_uint", "as_int", "as_ulong", "as_long",  NULL};
    for (const twin_word *word = words.begin; word < words.end; word++) {
        if (twin_word_means(word, signs)) {
            return true;
        }
    }
    return false;
}

bool twin_words_use_floats(const twin_routine *routine, twin_words words)
{
    for (const twin_word *word = words.begin; word < words.end; word++) {
        size_t index = 0;
        if (word->mark == TWIN_WORD_NAME &&
            mentions_floats(find_param(routine, word->name, &index)
                                ? routine->params[index]
                                : find_declaration(routine, word->name))) {
            return true;
        }
    }
    return mentions_floats(words);
}
