/* What the passes share: making cuts, and reading the source that they cut. */
#include "diffcheck/reduce/pass.h"

#include <string.h>

void twin_rewriter_add(twin_rewriter *rw, twin_cut cut)
{
    TWIN_PUSH(rw->arena, rw->cuts, rw->count, cut);
}

void twin_rewriter_edit(twin_rewriter *rw, uint32_t first, uint32_t end, const char *text)
{
    twin_cut *cut = &rw->cuts[rw->count - 1];
    TWIN_PUSH(rw->arena, cut->edits, cut->edit_count, ((twin_syntax_edit){first, end, text}));
}

void twin_rewriter_replace(twin_rewriter *rw, const twin_syntax_node *node, const char *text)
{
    twin_rewriter_add(rw, (twin_cut){.node = node});
    twin_rewriter_edit(rw, node->first, node->end, text);
}

void twin_rewriter_delete(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (node->role == TWIN_ROLE_ELSE) {
        twin_rewriter_add(rw, (twin_cut){.node = node});
        twin_rewriter_edit(rw, node->first - 1, node->end, "");
        return;
    }
    const bool needs_something =
        node->role != TWIN_ROLE_NONE ||
        (node->kind != TWIN_SYNTAX_LABEL && twin_rewriter_is(rw, node->first - 1, ":"));
    if (!needs_something) {
        twin_rewriter_replace(rw, node, "");
    } else if (!twin_node_is_empty(node)) {
        twin_rewriter_replace(rw, node, node->role == TWIN_ROLE_BODY ? "{}" : ";");
    }
}

void twin_rewriter_rename(twin_rewriter *rw, const twin_syntax_node *definition, const char *name)
{
    const twin_name_uses *uses = twin_rewriter_uses(rw, definition);
    twin_rewriter_edit(rw, definition->at, definition->at + 1, name);
    for (size_t i = 0; i < uses->count; i++) {
        twin_rewriter_edit(rw, uses->nodes[i]->at, uses->nodes[i]->at + 1, name);
    }
}

void twin_rewriter_drop_item(twin_rewriter *rw, const twin_syntax_node *item)
{
    if (twin_rewriter_is(rw, item->end, ",")) {
        twin_rewriter_edit(rw, item->first, item->end + 1, "");
    } else {
        twin_rewriter_edit(rw, item->first - twin_rewriter_is(rw, item->first - 1, ","), item->end,
                           "");
    }
}

void twin_rewriter_drop_declarator(twin_rewriter *rw, const twin_syntax_node *declarator)
{
    const twin_syntax_node *declaration = declarator->parent;
    if (declarator->next || declaration->child->next != declarator) {
        twin_rewriter_drop_item(rw, declarator);
    } else {
        twin_rewriter_edit(rw, declaration->first, declaration->end,
                           declaration->role == TWIN_ROLE_START ? ";" : "");
    }
}

const char *twin_rewriter_span(twin_rewriter *rw, uint32_t first, uint32_t end,
                               twin_syntax_edit *edits, size_t edit_count)
{
    twin_text text = {0};
    twin_syntax_sort(edits, edit_count);
    twin_syntax_spell(&text, rw->syntax, first, end, edits, edit_count);
    return twin_text_keep(&text, rw->arena);
}

const char *twin_rewriter_text(twin_rewriter *rw, const twin_syntax_node *node)
{
    return twin_rewriter_span(rw, node->first, node->end, NULL, 0);
}

const char *twin_rewriter_operand(twin_rewriter *rw, const twin_syntax_node *inner,
                                  const twin_syntax_node *node)
{
    inner = twin_node_ungrouped(inner);
    const char *text = twin_rewriter_text(rw, inner);
    return twin_node_needs_group(inner, node) ? twin_arena_format(rw->arena, "(%s)", text) : text;
}

const char *twin_rewriter_converted(twin_rewriter *rw, const twin_syntax_node *inner,
                                    const twin_syntax_node *like, const twin_syntax_node *node)
{
    if (!like->is_arithmetic || strcmp(like->type_name, inner->type_name) == 0) {
        return twin_rewriter_operand(rw, inner, node);
    }
    return twin_arena_format(rw->arena, "((%s)(%s))", like->type_name,
                             twin_rewriter_text(rw, inner));
}

bool twin_rewriter_is_same(const twin_rewriter *rw, const twin_syntax_node *a,
                           const twin_syntax_node *b)
{
    bool is_same = a->end - a->first == b->end - b->first;
    for (uint32_t i = 0; is_same && i < a->end - a->first; i++) {
        is_same = twin_rewriter_is(rw, a->first + i, rw->syntax->tokens[b->first + i].text);
    }
    return is_same;
}

bool twin_rewriter_has_word_outside(const twin_rewriter *rw, const twin_syntax_node *outer,
                                    const twin_syntax_node *inner, const char *word)
{
    for (uint32_t i = outer->first; i < outer->end; i++) {
        if (!(inner && i >= inner->first && i < inner->end) && twin_rewriter_is(rw, i, word)) {
            return true;
        }
    }
    return false;
}

bool twin_rewriter_is(const twin_rewriter *rw, uint32_t token, const char *text)
{
    return token < rw->syntax->token_count && strcmp(rw->syntax->tokens[token].text, text) == 0;
}

static void find_uses(twin_rewriter *rw)
{
    const twin_syntax_node *nodes = rw->syntax->nodes;
    rw->uses = TWIN_NEW_ARRAY(rw->arena, twin_name_uses, rw->syntax->node_count);
    for (const twin_syntax_node *node = nodes; node < nodes + rw->syntax->node_count; node++) {
        if (node->definition && twin_syntax_is_expression(node)) {
            twin_name_uses *uses = &rw->uses[node->definition - nodes];
            TWIN_PUSH(rw->arena, uses->nodes, uses->count, node);
        }
        const bool exposes = node->kind == TWIN_SYNTAX_UNARY && strcmp(node->text, "&") == 0;
        const twin_syntax_node *name =
            exposes || twin_node_stores(node) ? twin_node_variable(node->child) : NULL;
        if (name && name->definition) {
            rw->uses[name->definition - nodes].is_changed = true;
        }
    }
}

const twin_name_uses *twin_rewriter_uses(twin_rewriter *rw, const twin_syntax_node *definition)
{
    if (!rw->uses) {
        find_uses(rw);
    }
    return &rw->uses[definition - rw->syntax->nodes];
}

static size_t *word_count(twin_rewriter *rw, const char *word)
{
    void **slot = twin_map_slot(&rw->names, rw->arena, word, strlen(word));
    if (!*slot) {
        *slot = TWIN_NEW(rw->arena, size_t);
    }
    return *slot;
}

size_t twin_rewriter_count_word(twin_rewriter *rw, const char *word)
{
    if (rw->names.count == 0) {
        for (uint32_t i = 0; i < rw->syntax->token_count; i++) {
            ++*word_count(rw, rw->syntax->tokens[i].text);
        }
    }
    return *word_count(rw, word);
}

const char *twin_rewriter_fresh_name(twin_rewriter *rw, const char *name)
{
    const char *fresh = name;
    for (unsigned number = 2; twin_rewriter_count_word(rw, fresh); number++) {
        fresh = twin_arena_format(rw->arena, "%s_%u", name, number);
    }
    ++*word_count(rw, fresh);
    return fresh;
}

void twin_rewriter_walk(twin_rewriter *rw, twin_cut_visitor *visit)
{
    const twin_syntax_node **stack =
        TWIN_NEW_ARRAY(rw->arena, const twin_syntax_node *, rw->syntax->node_count);
    size_t depth = 0;
    stack[depth++] = rw->syntax->nodes;
    while (depth > 0) {
        const twin_syntax_node *node = stack[--depth];
        if (node->parent) {
            visit(rw, node);
        }
        for (const twin_syntax_node *child = node->child; child; child = child->next) {
            stack[depth++] = child;
        }
    }
}
