/* Inlines variables: puts the value of each where it is used. */
#include "diffcheck/reduce/pass.h"

#include <string.h>

/* A statement is not made longer than can be read at a glance. */
enum {
    MOST_STATEMENT_TOKENS = 32
};

static uint32_t length_of(const twin_syntax_node *node)
{
    return node->end - node->first;
}

static bool is_short_enough(const twin_syntax_node *use, const twin_syntax_node *value)
{
    while (!twin_syntax_is_statement(use->parent) && use->parent->kind != TWIN_SYNTAX_DECLARATION) {
        use = use->parent;
    }
    return length_of(use) + length_of(value) <= MOST_STATEMENT_TOKENS;
}

/* The value that the variable may give way to, or NULL. */
static const twin_syntax_node *value_for(twin_rewriter *rw, const twin_syntax_node *declarator)
{
    const twin_syntax_node *value = twin_node_initial_value(declarator);
    if (declarator->kind != TWIN_SYNTAX_DECLARATOR || declarator->definition != declarator ||
        !value || !twin_syntax_is_expression(value) ||
        declarator->layout->kind == TWIN_LAYOUT_ARRAY) {
        return NULL;
    }
    const twin_name_uses *uses = twin_rewriter_uses(rw, declarator);
    if (uses->count == 0 || uses->is_changed) {
        return NULL;
    }
    return twin_node_is_simple(value) || (uses->count == 1 && is_short_enough(*uses->nodes, value))
               ? value
               : NULL;
}

/* Another cut may copy the use, and the declaration is then left for when it has become dead. */
static bool is_used_by_another(twin_rewriter *rw, const twin_name_uses *uses)
{
    for (size_t i = 0; i < uses->count; i++) {
        const twin_syntax_node *user =
            twin_syntax_enclosing(uses->nodes[i], TWIN_SYNTAX_DECLARATOR);
        if (user && value_for(rw, user)) {
            return true;
        }
    }
    return false;
}

static void propagate(twin_rewriter *rw, const twin_syntax_node *declarator,
                      const twin_syntax_node *value)
{
    const twin_name_uses *uses = twin_rewriter_uses(rw, declarator);
    twin_rewriter_add(rw, (twin_cut){.node = declarator});
    if (!rw->sweeps || !is_used_by_another(rw, uses)) {
        twin_rewriter_drop_declarator(rw, declarator);
    }
    for (size_t i = 0; i < uses->count; i++) {
        const twin_syntax_node *use = uses->nodes[i];
        twin_rewriter_edit(rw, use->first, use->end,
                           twin_rewriter_converted(rw, value, declarator, use));
    }
}

/* Two variables that start alike and never change are one. */
static void merge_with_earlier(twin_rewriter *rw, const twin_syntax_node *declarator)
{
    const twin_syntax_node *function = twin_syntax_enclosing(declarator, TWIN_SYNTAX_FUNCTION);
    const twin_syntax_node *value = twin_node_initial_value(declarator);
    if (!function || !value || value->has_effects ||
        twin_rewriter_uses(rw, declarator)->is_changed) {
        return;
    }
    for (const twin_syntax_node *node = function; node < declarator; node++) {
        const twin_syntax_node *other = twin_node_initial_value(node);
        if (other && twin_rewriter_is_same(rw, other, value) &&
            twin_node_holds(node->parent->parent, declarator) &&
            !twin_rewriter_uses(rw, node)->is_changed) {
            twin_rewriter_add(rw, (twin_cut){.node = declarator});
            twin_rewriter_drop_declarator(rw, declarator);
            twin_rewriter_rename(rw, declarator, node->text);
            return;
        }
    }
}

/* `T x; ... x = E;` becomes `T x = E;`, where that is the first use. */
static void declare_at_first_store(twin_rewriter *rw, const twin_syntax_node *declarator)
{
    const twin_name_uses *uses = twin_rewriter_uses(rw, declarator);
    const twin_syntax_node *store = uses->count ? uses->nodes[0]->parent : NULL;
    if (!store || store->child != uses->nodes[0] || strcmp(store->text, "=") != 0 ||
        store->kind != TWIN_SYNTAX_ASSIGN || store->parent->kind != TWIN_SYNTAX_STATEMENT ||
        !twin_node_holds(store->parent->parent, uses->nodes[uses->count - 1]) ||
        (uses->count > 1 && twin_node_holds(store, uses->nodes[1]))) {
        return;
    }
    twin_rewriter_add(rw, (twin_cut){.node = declarator});
    twin_rewriter_drop_declarator(rw, declarator);
    twin_rewriter_edit(rw, store->first, store->first, declarator->type_name);
}

void twin_cut_variables(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (node->kind != TWIN_SYNTAX_DECLARATOR || node->definition != node || node->is_function ||
        node->parent->kind != TWIN_SYNTAX_DECLARATION ||
        node->parent->parent->kind == TWIN_SYNTAX_RECORD) {
        return;
    }
    const twin_syntax_node *value = value_for(rw, node);
    const twin_syntax_node *initial = twin_node_initial_value(node);
    if (value) {
        propagate(rw, node, value);
    } else if (initial && initial->has_effects && twin_rewriter_uses(rw, node)->count == 0 &&
               node->parent->child->next == node && !node->next) {
        twin_rewriter_add(rw, (twin_cut){.node = node});
        twin_rewriter_edit(rw, node->parent->first, initial->first, "");
    } else if (node->space == TWIN_SPACE_PRIVATE) {
        merge_with_earlier(rw, node);
        declare_at_first_store(rw, node);
    }
}
