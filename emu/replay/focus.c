/* Adds points to the twin's text for the operands of one statement. */
#include "emu/replay/recording.h"

#include <string.h>

typedef twin_syntax_node node;

enum {
    MOST_OPERAND_POINTS = 24
};

static bool is_operand(const node *n, const node *expression)
{
    const node *parent = n->parent;
    bool is_target = parent->kind == TWIN_SYNTAX_ASSIGN && n == parent->child;
    bool is_read = !(is_target && strcmp(parent->text, "=") == 0) &&
                   !(parent->kind == TWIN_SYNTAX_UNARY && strcmp(parent->text, "&") == 0) &&
                   parent->kind != TWIN_SYNTAX_MEMBER;
    return is_read && n->is_lvalue && n->is_arithmetic && !n->has_effects &&
           n->kind != TWIN_SYNTAX_GROUP && twin_names_are_visible(n, expression->first);
}

static bool has_gaps(const twin_recording *r, const node *n)
{
    return twin_recording_has_gap(r, n->first) && twin_recording_has_gap(r, n->end);
}

/* Part of a macro's expansion gets the whole of the macro's use. */
static void focus_on(twin_recording *r, const node *expression)
{
    while (twin_syntax_is_expression(expression) && !has_gaps(r, expression)) {
        expression = expression->parent;
    }
    if (!twin_syntax_is_expression(expression)) {
        return;
    }
    size_t end = r->point_count + MOST_OPERAND_POINTS;
    twin_recording_open_focus(r, expression);
    for (const node *n = expression; n < expression + expression->size && r->point_count < end;
         n++) {
        if (is_operand(n, expression)) {
            twin_recording_add_values(r, expression->first, TWIN_POINT_OPERAND, expression, n);
        }
    }
}

void twin_recording_focus(twin_recording *r, uint32_t point)
{
    const twin_point own = r->points[point];
    const node *initialiser = twin_syntax_find(own.node, TWIN_SYNTAX_INITIALISER);
    const node *scope = own.placing == TWIN_PLACED_AT_RETURN ? own.node : r->syntax->nodes;
    const node *named =
        own.node->kind == TWIN_SYNTAX_FUNCTION ? twin_declarator_of(own.node) : own.node;
    if (own.placing == TWIN_PLACED_AT_NODE) {
        focus_on(r, initialiser ? initialiser->child : own.node);
        return;
    }
    for (const node *n = scope; n < scope + scope->size; n++) {
        if (own.placing == TWIN_PLACED_AT_RETURN && n->kind == TWIN_SYNTAX_RETURN && n->child) {
            focus_on(r, n->child);
        } else if (own.placing == TWIN_PLACED_AT_CALL && n->kind == TWIN_SYNTAX_CALL &&
                   strcmp(n->text, named->text) == 0 &&
                   twin_syntax_enclosing(n, TWIN_SYNTAX_BLOCK)) {
            focus_on(r, n);
        }
    }
}
