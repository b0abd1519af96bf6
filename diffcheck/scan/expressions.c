/* What can be told of an expression without its types: its address space, and whether floats take
 * part in it. */
#include "diffcheck/scan/tree.h"

#include <string.h>

enum {
    MOST_ASSIGNMENTS = 6, /* through which a pointer is followed */
    MOST_DECLARATION_TOKENS = 64
};

static uint8_t token_space(const twin_raw_token *token)
{
    static const char *const locals[] = {"local", "__local", NULL};
    static const char *const others[] = {"global", "__global", NULL};
    return (twin_raw_token_means(token, locals) ? TWIN_MAY_BE_LOCAL : 0) |
           (twin_raw_token_means(token, others) ? TWIN_MAY_BE_ELSEWHERE : 0);
}

uint8_t twin_raw_tokens_space(twin_raw_tokens tokens)
{
    uint8_t space = 0;
    for (const twin_raw_token *token = tokens.begin; token < tokens.end && !space; token++) {
        space = token_space(token);
    }
    return space;
}

/* A parameter's name is its last, outside any brackets. */
static bool find_param(const twin_routine *routine, const twin_scan_name *name, size_t *index)
{
    for (*index = 0; *index < routine->param_count; ++*index) {
        twin_raw_tokens param = routine->params[*index];
        const twin_scan_name *last = NULL;
        for (twin_raw_token *token = param.begin; token < param.end;
             token = twin_raw_token_skip(param, token)) {
            last = token->kind == TWIN_RAW_NAME ? token->name : last;
        }
        if (last == name) {
            return true;
        }
    }
    return false;
}

/* From the start of the statement in which a name first appears, up to that name. A struct's or
 * union's braces before it are a part of this. */
static twin_raw_tokens find_declaration(const twin_routine *routine, const twin_scan_name *name)
{
    twin_raw_tokens body = routine->body;
    twin_raw_tokens found = {body.begin, body.begin};
    while (found.end < body.end && found.end->name != name) {
        bool opens_type = found.end->kind == '{' && found.end > found.begin &&
                          (twin_raw_token_is(body, found.begin, "union") ||
                           twin_raw_token_is(body, found.begin, "struct"));
        bool ends = !opens_type && strchr(";{}", found.end->kind);
        found.end = opens_type ? twin_raw_token_skip(body, found.end) : found.end + 1;
        found.begin = ends ? found.end : found.begin;
    }
    bool is_declared = found.end < body.end && found.end - found.begin <= MOST_DECLARATION_TOKENS;
    for (const twin_raw_token *token = found.begin; is_declared && token < found.end; token++) {
        is_declared = token->kind != '=' || found.end[-1].kind == ',' || found.end[-1].kind == '*';
    }
    return is_declared ? found : (twin_raw_tokens){body.end, body.end};
}

static uint8_t expression_space(const twin_scan_call *call, twin_raw_tokens expression,
                                unsigned depth);

/* 0 for a name that is no variable of the routine's. */
static uint8_t name_space(const twin_scan_call *call, const twin_scan_name *name, unsigned depth)
{
    const twin_routine *routine = call->routine;
    size_t index = 0;
    if (find_param(routine, name, &index)) {
        return call->spaces[index];
    }
    twin_raw_tokens declaration = find_declaration(routine, name);
    uint8_t declared = twin_raw_tokens_space(declaration);
    if (declared || declaration.begin == declaration.end || depth == MOST_ASSIGNMENTS ||
        !twin_raw_token_has_kind(routine->body, declaration.end + 1, '=')) {
        return declared;
    }
    twin_raw_tokens value = {declaration.end + 2, declaration.end + 2};
    while (value.end < routine->body.end && !strchr(",;", value.end->kind)) {
        value.end = twin_raw_token_skip(routine->body, value.end);
    }
    return expression_space(call, value, depth + 1);
}

/* The first qualifier of a cast decides, or else the first variable outside a subscript. */
static uint8_t expression_space(const twin_scan_call *call, twin_raw_tokens expression,
                                unsigned depth)
{
    for (twin_raw_token *token = expression.begin; token < expression.end;
         token = token->kind == '[' ? twin_raw_token_skip(expression, token) : token + 1) {
        uint8_t space = token_space(token);
        if (!space && token->kind == TWIN_RAW_NAME) {
            space = name_space(call, token->name, depth);
        }
        if (space) {
            return space;
        }
    }
    return 0;
}

uint8_t twin_expression_space(const twin_scan_call *call, twin_raw_tokens expression)
{
    uint8_t space = expression_space(call, expression, 0);
    return space ? space : TWIN_MAY_BE_ANYWHERE;
}

/* A union or a reinterpretation round a compare-and-swap is there to carry a float's bits. */
static bool mentions_floats(twin_raw_tokens tokens)
{
    static const char *const signs[] = {"float*", "double*",      "half",          "as_*",
                                        "union",  "atomic_float", "atomic_double", NULL};
    for (const twin_raw_token *token = tokens.begin; token < tokens.end; token++) {
        if (twin_raw_token_means(token, signs)) {
            return true;
        }
    }
    return false;
}

/* The rest of the statement, if the name starts an assignment such as `x = ...` or `x.f = ...`. */
static twin_raw_tokens assigned_value(twin_raw_tokens body, twin_raw_token *name)
{
    twin_raw_token *equals = name + (twin_raw_token_has_kind(body, name + 1, '.') ? 3 : 1);
    twin_raw_tokens value = {name, name};
    if (twin_raw_token_has_kind(body, equals, '=') &&
        !twin_raw_token_has_kind(body, equals + 1, '=')) {
        while (value.end < body.end && !strchr(",;)", value.end->kind)) {
            value.end = twin_raw_token_skip(body, value.end);
        }
    }
    return value;
}

static bool carries_floats(const twin_routine *routine, const twin_scan_name *name)
{
    size_t index = 0;
    bool floats =
        mentions_floats(find_param(routine, name, &index) ? routine->params[index]
                                                          : find_declaration(routine, name));
    for (twin_raw_token *token = routine->body.begin; !floats && token < routine->body.end;
         token++) {
        floats = token->name == name && mentions_floats(assigned_value(routine->body, token));
    }
    return floats;
}

bool twin_raw_tokens_use_floats(const twin_routine *routine, twin_raw_tokens tokens)
{
    for (const twin_raw_token *token = tokens.begin; token < tokens.end; token++) {
        if (token->kind == TWIN_RAW_NAME && carries_floats(routine, token->name)) {
            return true;
        }
    }
    return mentions_floats(tokens);
}
