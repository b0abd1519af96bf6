/* What the passes share: making cuts, and reading the source that they cut. */
#include "diffcheck/reduce/pass.h"

#include <string.h>

twin_cut *twin_survey_add(twin_survey *s, twin_cut cut)
{
    TWIN_PUSH(s->arena, s->cuts, s->count, cut);
    return &s->cuts[s->count - 1];
}

void twin_survey_edit(twin_survey *s, uint32_t first, uint32_t end, const char *text)
{
    twin_cut *cut = &s->cuts[s->count - 1];
    TWIN_PUSH(s->arena, cut->edits, cut->edit_count, ((twin_syntax_edit){first, end, text}));
}

void twin_survey_replace(twin_survey *s, const twin_syntax_node *node, const char *text)
{
    twin_survey_add(s, (twin_cut){.node = node});
    twin_survey_edit(s, node->first, node->end, text);
}

void twin_survey_delete(twin_survey *s, const twin_syntax_node *node)
{
    if (node->role == TWIN_ROLE_ELSE) {
        twin_survey_add(s, (twin_cut){.node = node});
        twin_survey_edit(s, node->first - 1, node->end, "");
        return;
    }
    const bool needs_something =
        node->role != TWIN_ROLE_NONE ||
        (node->kind != TWIN_SYNTAX_LABEL && twin_survey_is(s, node->first - 1, ":"));
    const bool is_nothing =
        !node->child && (node->kind == TWIN_SYNTAX_BLOCK || node->kind == TWIN_SYNTAX_STATEMENT);
    if (!needs_something) {
        twin_survey_replace(s, node, "");
    } else if (!is_nothing) {
        twin_survey_replace(s, node, node->role == TWIN_ROLE_BODY ? "{}" : ";");
    }
}

void twin_survey_rename(twin_survey *s, const twin_syntax_node *definition, const char *name)
{
    const twin_uses *uses = twin_survey_uses(s, definition);
    twin_survey_edit(s, definition->at, definition->at + 1, name);
    for (size_t i = 0; i < uses->count; i++) {
        twin_survey_edit(s, uses->nodes[i]->at, uses->nodes[i]->at + 1, name);
    }
}

void twin_survey_drop_item(twin_survey *s, const twin_syntax_node *item)
{
    if (twin_survey_is(s, item->end, ",")) {
        twin_survey_edit(s, item->first, item->end + 1, "");
    } else {
        twin_survey_edit(s, item->first - twin_survey_is(s, item->first - 1, ","), item->end, "");
    }
}

void twin_survey_drop_declarator(twin_survey *s, const twin_syntax_node *declarator)
{
    const twin_syntax_node *declaration = declarator->parent;
    if (declarator->next || declaration->child->next != declarator) {
        twin_survey_drop_item(s, declarator);
    } else {
        twin_survey_edit(s, declaration->first, declaration->end,
                         declaration->role == TWIN_ROLE_START ? ";" : "");
    }
}

const char *twin_survey_span(twin_survey *s, uint32_t first, uint32_t end, twin_syntax_edit *edits,
                             size_t edit_count)
{
    twin_text text = {0};
    twin_syntax_sort(edits, edit_count);
    twin_syntax_spell(&text, s->syntax, first, end, edits, edit_count);
    return twin_text_keep(&text, s->arena);
}

const char *twin_survey_text(twin_survey *s, const twin_syntax_node *node)
{
    return twin_survey_span(s, node->first, node->end, NULL, 0);
}

const char *twin_survey_operand(twin_survey *s, const twin_syntax_node *inner,
                                const twin_syntax_node *node)
{
    inner = twin_node_ungrouped(inner);
    const char *text = twin_survey_text(s, inner);
    return twin_node_needs_group(inner, node) ? twin_arena_format(s->arena, "(%s)", text) : text;
}

const char *twin_survey_converted(twin_survey *s, const twin_syntax_node *inner,
                                  const twin_syntax_node *like, const twin_syntax_node *node)
{
    if (!like->is_arithmetic || strcmp(like->type_name, inner->type_name) == 0) {
        return twin_survey_operand(s, inner, node);
    }
    return twin_arena_format(s->arena, "((%s)(%s))", like->type_name, twin_survey_text(s, inner));
}

bool twin_survey_is_same(const twin_survey *s, const twin_syntax_node *a, const twin_syntax_node *b)
{
    bool is_same = a->end - a->first == b->end - b->first;
    for (uint32_t i = 0; is_same && i < a->end - a->first; i++) {
        is_same = twin_survey_is(s, a->first + i, s->syntax->tokens[b->first + i].text);
    }
    return is_same;
}

bool twin_survey_has_word_outside(const twin_survey *s, const twin_syntax_node *outer,
                                  const twin_syntax_node *inner, const char *word)
{
    for (uint32_t i = outer->first; i < outer->end; i++) {
        if (!(inner && i >= inner->first && i < inner->end) && twin_survey_is(s, i, word)) {
            return true;
        }
    }
    return false;
}

bool twin_survey_is(const twin_survey *s, uint32_t token, const char *text)
{
    return token < s->syntax->token_count && strcmp(s->syntax->tokens[token].text, text) == 0;
}

static void find_uses(twin_survey *s)
{
    const twin_syntax_node *nodes = s->syntax->nodes;
    s->uses = TWIN_NEW_ARRAY(s->arena, twin_uses, s->syntax->node_count);
    for (const twin_syntax_node *node = nodes; node < nodes + s->syntax->node_count; node++) {
        if (node->definition && twin_syntax_is_expression(node)) {
            twin_uses *uses = &s->uses[node->definition - nodes];
            TWIN_PUSH(s->arena, uses->nodes, uses->count, node);
        }
        const bool exposes = node->kind == TWIN_SYNTAX_UNARY && strcmp(node->text, "&") == 0;
        const twin_syntax_node *name =
            exposes || twin_node_stores(node) ? twin_node_variable(node->child) : NULL;
        if (name && name->definition) {
            s->uses[name->definition - nodes].is_changed = true;
        }
    }
}

const twin_uses *twin_survey_uses(twin_survey *s, const twin_syntax_node *definition)
{
    if (!s->uses) {
        find_uses(s);
    }
    return &s->uses[definition - s->syntax->nodes];
}

static size_t *word_count(twin_survey *s, const char *word)
{
    void **slot = twin_map_slot(&s->names, s->arena, word, strlen(word));
    if (!*slot) {
        *slot = TWIN_NEW(s->arena, size_t);
    }
    return *slot;
}

size_t twin_survey_count_word(twin_survey *s, const char *word)
{
    if (s->names.count == 0) {
        for (uint32_t i = 0; i < s->syntax->token_count; i++) {
            ++*word_count(s, s->syntax->tokens[i].text);
        }
    }
    return *word_count(s, word);
}

const char *twin_survey_fresh_name(twin_survey *s, const char *name)
{
    const char *fresh = name;
    for (unsigned number = 2; twin_survey_count_word(s, fresh); number++) {
        fresh = twin_arena_format(s->arena, "%s_%u", name, number);
    }
    ++*word_count(s, fresh);
    return fresh;
}

void twin_survey_walk(twin_survey *s, void (*visit)(twin_survey *s, const twin_syntax_node *node))
{
    const twin_syntax_node **stack =
        TWIN_NEW_ARRAY(s->arena, const twin_syntax_node *, s->syntax->node_count);
    size_t depth = 0;
    stack[depth++] = s->syntax->nodes;
    while (depth > 0) {
        const twin_syntax_node *node = stack[--depth];
        if (node->parent) {
            visit(s, node);
        }
        for (const twin_syntax_node *child = node->child; child; child = child->next) {
            stack[depth++] = child;
        }
    }
}
