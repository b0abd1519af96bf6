/* Navigating a syntax tree, and writing it out with edits. */
#include "emu/syntax.h"

#include <stdlib.h>
#include <string.h>

void twin_syntax_destroy(twin_syntax *syntax)
{
    if (syntax) {
        twin_arena_release(&syntax->arena);
        free(syntax);
    }
}

bool twin_syntax_is_statement(const twin_syntax_node *node)
{
    return node->kind >= TWIN_SYNTAX_BLOCK && node->kind <= TWIN_SYNTAX_STATEMENT;
}

bool twin_syntax_is_loop(const twin_syntax_node *node)
{
    return node->kind >= TWIN_SYNTAX_FOR && node->kind <= TWIN_SYNTAX_DO;
}

bool twin_syntax_is_expression(const twin_syntax_node *node)
{
    return node->kind >= TWIN_SYNTAX_LITERAL;
}

const twin_syntax_node *twin_syntax_child(const twin_syntax_node *node, size_t index)
{
    const twin_syntax_node *child = node->child;
    for (; child && index > 0; index--) {
        child = child->next;
    }
    return child;
}

const twin_syntax_node *twin_syntax_find(const twin_syntax_node *node, twin_syntax_kind kind)
{
    const twin_syntax_node *child = node->child;
    while (child && child->kind != kind) {
        child = child->next;
    }
    return child;
}

const twin_syntax_node *twin_syntax_part(const twin_syntax_node *node, twin_syntax_role role)
{
    const twin_syntax_node *child = node->child;
    while (child && child->role != role) {
        child = child->next;
    }
    return child;
}

const twin_syntax_node *twin_syntax_enclosing(const twin_syntax_node *node, twin_syntax_kind kind)
{
    while (node && node->kind != kind) {
        node = node->parent;
    }
    return node;
}

/* A pragma needs its line to itself, and an edit's text must not run into its neighbours. */
static void add_piece(twin_text *out, const char *space, const char *text, bool at_edit)
{
    const bool is_pragma = text[0] == '#';
    if (!strchr(space, '\n') && out->length > 0 && (is_pragma || at_edit)) {
        space = is_pragma ? "\n" : " ";
    }
    twin_text_add(out, space);
    twin_text_add(out, text);
}

void twin_syntax_spell(twin_text *out, const twin_syntax *syntax, uint32_t first, uint32_t end,
                       const twin_syntax_edit *edits, size_t edit_count)
{
    const twin_syntax_token *tokens = syntax->tokens;
    bool edited = false;
    size_t next = 0;
    for (uint32_t at = first; at < end || next < edit_count;) {
        const char *space = at == first ? "" : tokens[at].space;
        if (next < edit_count && edits[next].first <= at) {
            const twin_syntax_edit *edit = &edits[next++];
            if (edit->first == at) {
                add_piece(out, space, edit->text, true);
                at = edit->end;
                edited = true;
            }
            continue;
        }
        if (at >= end) {
            break;
        }
        add_piece(out, space, tokens[at].text, edited);
        edited = false;
        if (tokens[at++].text[0] == '#' && (at == end || tokens[at].space[0] != '\n')) {
            twin_text_add(out, "\n");
        }
    }
}

/* Of two edits at one token, an insertion comes first, and then the wider replacement. */
static bool comes_after(const twin_syntax_edit *a, const twin_syntax_edit *b)
{
    if (a->first != b->first) {
        return a->first > b->first;
    }
    return a->end != a->first && (b->end == b->first || a->end < b->end);
}

/* By insertion, which is stable, and quick since edits are mostly made in order. */
void twin_syntax_sort(twin_syntax_edit *edits, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const twin_syntax_edit edit = edits[i];
        size_t at = i;
        for (; at > 0 && comes_after(&edits[at - 1], &edit); at--) {
            edits[at] = edits[at - 1];
        }
        edits[at] = edit;
    }
}

void twin_syntax_write(twin_text *out, const twin_syntax *syntax, twin_syntax_edit *edits,
                       size_t edit_count)
{
    twin_syntax_sort(edits, edit_count);
    twin_text_add(out, syntax->preamble);
    twin_syntax_spell(out, syntax, 0, syntax->token_count, edits, edit_count);
    twin_text_add(out, "\n");
}
