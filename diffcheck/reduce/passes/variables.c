/* Does without a variable: puts its value where it is used. */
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
static const twin_syntax_node *value_for(twin_survey *s, const twin_syntax_node *declarator)
{
    const twin_syntax_node *value = twin_node_initial_value(declarator);
    if (declarator->kind != TWIN_SYNTAX_DECLARATOR || declarator->definition != declarator ||
        !value || !twin_syntax_is_expression(value) ||
        declarator->layout->kind == TWIN_LAYOUT_ARRAY) {
        return NULL;
    }
    const twin_uses *uses = twin_survey_uses(s, declarator);
    if (uses->count == 0 || uses->is_changed) {
        return NULL;
    }
    return twin_node_is_simple(value) || (uses->count == 1 && is_short_enough(*uses->nodes, value))
               ? value
               : NULL;
}

/* Another cut may copy the use, and the declaration is then left for when it has become dead. */
static bool is_used_by_another(twin_survey *s, const twin_uses *uses)
{
    for (size_t i = 0; i < uses->count; i++) {
        const twin_syntax_node *user =
            twin_syntax_enclosing(uses->nodes[i], TWIN_SYNTAX_DECLARATOR);
        if (user && value_for(s, user)) {
            return true;
        }
    }
    return false;
}

static void propagate(twin_survey *s, const twin_syntax_node *declarator,
                      const twin_syntax_node *value)
{
    const twin_uses *uses = twin_survey_uses(s, declarator);
    twin_survey_add(s, (twin_cut){.node = declarator});
    if (!s->sweeps || !is_used_by_another(s, uses)) {
        twin_survey_drop_declarator(s, declarator);
    }
    for (size_t i = 0; i < uses->count; i++) {
        const twin_syntax_node *use = uses->nodes[i];
        twin_survey_edit(s, use->first, use->end, twin_survey_converted(s, value, declarator, use));
    }
}

/* Two variables that start alike and never change are one. */
static void merge_with_earlier(twin_survey *s, const twin_syntax_node *declarator)
{
    const twin_syntax_node *function = twin_syntax_enclosing(declarator, TWIN_SYNTAX_FUNCTION);
    const twin_syntax_node *value = twin_node_initial_value(declarator);
    if (!function || !value || value->has_effects || twin_survey_uses(s, declarator)->is_changed) {
        return;
    }
    for (const twin_syntax_node *node = function; node < declarator; node++) {
        const twin_syntax_node *other = twin_node_initial_value(node);
        if (other && twin_survey_is_same(s, other, value) &&
            twin_node_holds(node->parent->parent, declarator) &&
            !twin_survey_uses(s, node)->is_changed) {
            twin_survey_add(s, (twin_cut){.node = declarator});
            twin_survey_drop_declarator(s, declarator);
            twin_survey_rename(s, declarator, node->text);
            return;
        }
    }
}

/* `T x; ... x = E;` becomes `T x = E;`, where that is the first use. */
static void declare_at_first_store(twin_survey *s, const twin_syntax_node *declarator)
{
    const twin_uses *uses = twin_survey_uses(s, declarator);
    const twin_syntax_node *store = uses->count ? uses->nodes[0]->parent : NULL;
    if (!store || store->child != uses->nodes[0] || strcmp(store->text, "=") != 0 ||
        store->kind != TWIN_SYNTAX_ASSIGN || store->parent->kind != TWIN_SYNTAX_STATEMENT ||
        !twin_node_holds(store->parent->parent, uses->nodes[uses->count - 1]) ||
        (uses->count > 1 && twin_node_holds(store, uses->nodes[1]))) {
        return;
    }
    twin_survey_add(s, (twin_cut){.node = declarator});
    twin_survey_drop_declarator(s, declarator);
    twin_survey_edit(s, store->first, store->first, declarator->type_name);
}

static void visit_variable(twin_survey *s, const twin_syntax_node *node)
{
    if (node->kind != TWIN_SYNTAX_DECLARATOR || node->definition != node || node->is_function ||
        node->parent->kind != TWIN_SYNTAX_DECLARATION ||
        node->parent->parent->kind == TWIN_SYNTAX_RECORD) {
        return;
    }
    const twin_syntax_node *value = value_for(s, node);
    const twin_syntax_node *initial = twin_node_initial_value(node);
    if (value) {
        propagate(s, node, value);
    } else if (initial && initial->has_effects && twin_survey_uses(s, node)->count == 0 &&
               node->parent->child->next == node && !node->next) {
        twin_survey_add(s, (twin_cut){.node = node});
        twin_survey_edit(s, node->parent->first, initial->first, "");
    } else if (node->space == TWIN_SPACE_PRIVATE) {
        merge_with_earlier(s, node);
        declare_at_first_store(s, node);
    }
}

void twin_list_variables(twin_survey *s)
{
    twin_survey_walk(s, visit_variable);
}
