/* Conventional formatting: the space, line break and indentation before each token. */
#include "emu/syntax/build.h"

#include <string.h>

enum {
    INDENT = 4,
    DEEPEST_INDENT = 64,
    LINE_WIDTH = 100
};

typedef struct arranger {
    const twin_syntax *syntax;
    twin_syntax_token *tokens;
    uint8_t *indents; /* for each node, of the line that it starts on, in columns */
    twin_arena *arena;
    const char *breaks[2][DEEPEST_INDENT + (2 * INDENT) + 1];
} arranger;

static bool is(const twin_syntax_token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

static bool is_pragma(const twin_syntax_token *token)
{
    return token->text[0] == '#';
}

static const char *line_break(arranger *a, unsigned indent, bool blank)
{
    const char **text = &a->breaks[blank][indent];
    if (!*text) {
        *text = twin_arena_format(a->arena, "%s%*s", blank ? "\n\n" : "\n", (int)indent, "");
    }
    return *text;
}

static unsigned indent_of(const arranger *a, const twin_syntax_node *node)
{
    return a->indents[node - a->syntax->nodes];
}

static bool is_list(const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_BLOCK || node->kind == TWIN_SYNTAX_RECORD;
}

/* A body in braces, and the `if` after an `else`, go on in the line that leads to them. */
static bool is_hanging(const twin_syntax_node *node)
{
    return (node->role == TWIN_ROLE_BODY || node->role == TWIN_ROLE_ELSE) &&
           node->kind != TWIN_SYNTAX_BLOCK &&
           !(node->role == TWIN_ROLE_ELSE && node->kind == TWIN_SYNTAX_IF);
}

static bool spans_lines(const twin_syntax_node *item)
{
    return item->kind == TWIN_SYNTAX_FUNCTION ||
           (item->child && twin_syntax_find(item->child, TWIN_SYNTAX_RECORD));
}

static void break_before_node(arranger *a, const twin_syntax_node *node)
{
    const twin_syntax_node *parent = node->parent;
    unsigned indent = indent_of(a, parent);
    const bool nests = (is_list(parent) && node->kind != TWIN_SYNTAX_LABEL) || is_hanging(node);
    indent += nests && indent < DEEPEST_INDENT ? INDENT : 0;
    a->indents[node - a->syntax->nodes] = (uint8_t)indent;
    if (nests || node->kind == TWIN_SYNTAX_LABEL ||
        (node->kind == TWIN_SYNTAX_BLOCK && parent->kind == TWIN_SYNTAX_FUNCTION)) {
        a->tokens[node->first].space = line_break(a, indent, false);
    }
    if (is_list(node)) {
        a->tokens[node->end - 1].space = line_break(a, indent, false);
    }
    const bool keyword_follows = node->role == TWIN_ROLE_BODY && node->end < parent->end;
    if (keyword_follows && node->kind != TWIN_SYNTAX_BLOCK) {
        a->tokens[node->end].space = line_break(a, indent_of(a, parent), false);
    }
}

static void break_lines(arranger *a)
{
    const twin_syntax *syntax = a->syntax;
    for (size_t i = 1; i < syntax->node_count; i++) {
        break_before_node(a, &syntax->nodes[i]);
    }
    const twin_syntax_node *previous = NULL;
    for (const twin_syntax_node *item = syntax->nodes->child; item; item = item->next) {
        const bool apart = previous && (spans_lines(previous) || spans_lines(item));
        a->tokens[item->first].space = line_break(a, 0, apart);
        previous = item;
    }
    for (uint32_t i = 0; i < syntax->token_count; i++) {
        twin_syntax_token *token = &a->tokens[i];
        if (!token->space && (is_pragma(token) || (i > 0 && is_pragma(token - 1)))) {
            const unsigned inside = is_list(token->owner) ? INDENT : 0;
            token->space = line_break(a, indent_of(a, token->owner) + inside, false);
        }
    }
}

static bool clings_to_next(const twin_syntax_token *token)
{
    const twin_syntax_kind kind = token->owner->kind;
    if (is(token, "(") || is(token, "[") || is(token, ".") || is(token, "->")) {
        return true;
    }
    if (kind == TWIN_SYNTAX_UNARY) {
        const char last = token->text[strlen(token->text) - 1];
        return last != '_' && !(strchr("+-&", last) && token[1].text[0] == last);
    }
    if (is(token, ")")) {
        return kind == TWIN_SYNTAX_CAST || kind == TWIN_SYNTAX_VECTOR ||
               kind == TWIN_SYNTAX_COMPOUND;
    }
    return (is(token, "*") && kind == TWIN_SYNTAX_DECLARATOR) ||
           (is(token, "{") && kind == TWIN_SYNTAX_BRACES);
}

static bool clings_to_previous(const twin_syntax_token *token)
{
    const twin_syntax_node *owner = token->owner;
    const bool starts = owner == token[-1].owner ? false : token[-1].owner == owner->parent;
    if (is(token, "(")) {
        const bool follows_word = twin_is_identifier(token[-1].text) || is(token - 1, ")");
        return follows_word && owner == token[-1].owner &&
               (!twin_syntax_is_statement(owner) || is_list(owner));
    }
    if (is(token, "[") || is(token, ".")) {
        return owner->kind != TWIN_SYNTAX_DESIGNATED || !starts;
    }
    return is(token, ",") || is(token, ";") || is(token, ")") || is(token, "]") ||
           is(token, "->") || owner->kind == TWIN_SYNTAX_POSTFIX ||
           (is(token, ":") && owner->kind == TWIN_SYNTAX_LABEL) ||
           (is(token, "}") && owner->kind == TWIN_SYNTAX_BRACES);
}

static void space_tokens(arranger *a)
{
    for (uint32_t i = 1; i < a->syntax->token_count; i++) {
        twin_syntax_token *token = &a->tokens[i];
        if (!token->space) {
            token->space = clings_to_next(token - 1) || clings_to_previous(token) ? "" : " ";
        }
    }
}

static bool may_wrap_before(const twin_syntax_token *token)
{
    const twin_syntax_kind kind = token[-1].owner->kind;
    return token->space[0] == ' ' &&
           (is(token - 1, ",") || kind == TWIN_SYNTAX_BINARY || kind == TWIN_SYNTAX_CHOICE);
}

/* Goes back from a token that ends past the margin, in `column`, to the comma or operator that is
 * in the fewest brackets, if the right half of the line has one. NULL if the line has none. */
static twin_syntax_token *find_wrap(arranger *a, twin_syntax_token *last, size_t column)
{
    twin_syntax_token *wrap = NULL;
    int depth = 0, wrap_depth = 0;
    for (twin_syntax_token *token = last; token > a->tokens && token->space[0] != '\n'; token--) {
        column -= strlen(token->text) + strlen(token->space);
        depth += (is(token, ")") || is(token, "]")) - (is(token, "(") || is(token, "["));
        if (may_wrap_before(token) && (!wrap || (depth < wrap_depth && column > LINE_WIDTH / 2))) {
            wrap = token;
            wrap_depth = depth;
        }
    }
    return wrap;
}

static void wrap_lines(arranger *a)
{
    size_t column = 0;
    bool can_wrap = false;
    for (twin_syntax_token *token = a->tokens; token < a->tokens + a->syntax->token_count;
         token++) {
        const char *last_break = strrchr(token->space, '\n');
        can_wrap = !last_break && token > a->tokens && (can_wrap || may_wrap_before(token));
        column = last_break ? strlen(last_break + 1) : column + strlen(token->space);
        column += strlen(token->text);
        if (column > LINE_WIDTH && can_wrap) {
            twin_syntax_token *wrap = find_wrap(a, token, column);
            wrap->space = line_break(a, indent_of(a, wrap->owner) + (2 * INDENT), false);
            token = wrap - 1;
        }
    }
}

void twin_syntax_arrange(twin_arena *arena, const twin_syntax *syntax, twin_syntax_token *tokens)
{
    arranger a = {syntax, tokens, TWIN_NEW_ARRAY(arena, uint8_t, syntax->node_count),
                  .arena = arena};
    break_lines(&a);
    tokens[0].space = "";
    space_tokens(&a);
    wrap_lines(&a);
}
