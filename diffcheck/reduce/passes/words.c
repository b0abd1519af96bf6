/* Takes out what seldom changes the meaning: qualifiers, attributes, pragmas and parentheses. */
#include "diffcheck/reduce/pass.h"

#include <string.h>

static bool is_ornament(const char *word)
{
    static const char *const words[] = {"const",    "restrict",     "__restrict", "__restrict__",
                                        "volatile", "static",       "inline",     "__inline",
                                        "private",  "__private",    "register",   "__inline__",
                                        "signed",   "__extension__"};
    for (size_t i = 0; i < TWIN_COUNT(words); i++) {
        if (strcmp(word, words[i]) == 0) {
            return true;
        }
    }
    return word[0] == '#';
}

static uint32_t end_of_attribute(const twin_rewriter *rw, uint32_t token)
{
    size_t depth = 0;
    do {
        token++;
        depth += twin_rewriter_is(rw, token, "(");
        depth -= twin_rewriter_is(rw, token, ")");
    } while (depth > 0 && token < rw->syntax->token_count);
    return token + 1;
}

static void offer(twin_rewriter *rw, uint32_t first, uint32_t end, const char *text)
{
    twin_rewriter_add(rw, (twin_cut){.node = rw->syntax->tokens[first].owner});
    twin_rewriter_edit(rw, first, end, text);
}

void twin_list_words(twin_rewriter *rw)
{
    for (uint32_t i = rw->syntax->token_count; i-- > 0;) {
        const twin_syntax_token *token = &rw->syntax->tokens[i];
        const size_t digits = strspn(token->text, "0123456789");
        if (is_ornament(token->text) ||
            (token->owner->kind == TWIN_SYNTAX_UNIT && twin_rewriter_is(rw, i, ";"))) {
            offer(rw, i, i + 1, "");
        } else if (strncmp(token->text, "__attribute", strlen("__attribute")) == 0) {
            offer(rw, i, end_of_attribute(rw, i), "");
        } else if (digits && token->text[digits] && strchr("uUlL", token->text[digits])) {
            offer(rw, i, i + 1, twin_arena_string(rw->arena, token->text, digits));
        }
    }
}

static const twin_syntax_node *addressed(const twin_syntax_node *node)
{
    node = twin_node_ungrouped(node);
    return node->kind == TWIN_SYNTAX_UNARY && strcmp(node->text, "&") == 0 ? node->child : NULL;
}

/* `(&x)->m` and `*&x` are what inlining leaves of a pointer, and `(T)x` of a conversion. */
void twin_cut_parentheses(twin_rewriter *rw, const twin_syntax_node *node)
{
    const twin_syntax_node *inner = node->child;
    if (node->kind == TWIN_SYNTAX_GROUP && twin_syntax_is_expression(inner) &&
        (node->parent->kind == TWIN_SYNTAX_GROUP ||
         !twin_node_needs_group(twin_node_ungrouped(inner), node))) {
        offer(rw, node->first, node->first + 1, "");
        twin_rewriter_edit(rw, node->end - 1, node->end, "");
    } else if (node->kind == TWIN_SYNTAX_MEMBER && addressed(inner)) {
        offer(rw, inner->first, node->at,
              twin_arena_format(rw->arena, "%s.",
                                twin_rewriter_operand(rw, addressed(inner), inner)));
    } else if (node->kind == TWIN_SYNTAX_UNARY && node->text[0] == '*' && addressed(inner)) {
        twin_rewriter_replace(rw, node, twin_rewriter_operand(rw, addressed(inner), node));
    } else if (node->kind == TWIN_SYNTAX_CAST &&
               strcmp(node->type_name, inner->next->type_name) == 0) {
        offer(rw, node->first, inner->next->first, "");
    }
}
