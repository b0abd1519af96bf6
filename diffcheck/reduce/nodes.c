/* Queries on the syntax tree, for the passes. */
#include "diffcheck/reduce/pass.h"

#include <string.h>

bool twin_node_holds(const twin_syntax_node *outer, const twin_syntax_node *inner)
{
    return inner >= outer && inner < outer + outer->size;
}

bool twin_node_is_case(const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_LABEL && (node->child || strcmp(node->text, "default") == 0);
}

bool twin_node_is_empty(const twin_syntax_node *statement)
{
    return !statement->child &&
           (statement->kind == TWIN_SYNTAX_BLOCK || statement->kind == TWIN_SYNTAX_STATEMENT);
}

bool twin_node_is_simple(const twin_syntax_node *node)
{
    node = twin_node_ungrouped(node);
    return node->end - node->first <= 2 && !node->has_effects;
}

const twin_syntax_node *twin_node_jump_target(const twin_syntax_node *jump)
{
    const bool breaks = strcmp(jump->text, "break") == 0;
    const bool is_near = breaks || strcmp(jump->text, "continue") == 0;
    const twin_syntax_node *node = jump;
    while (node->kind != TWIN_SYNTAX_FUNCTION && !(is_near && twin_syntax_is_loop(node)) &&
           !(breaks && node->kind == TWIN_SYNTAX_SWITCH)) {
        node = node->parent;
    }
    return node;
}

const twin_syntax_node *twin_node_ungrouped(const twin_syntax_node *node)
{
    while (node->kind == TWIN_SYNTAX_GROUP && twin_syntax_is_expression(node->child)) {
        node = node->child;
    }
    return node;
}

const twin_syntax_node *twin_node_initial_value(const twin_syntax_node *declarator)
{
    const twin_syntax_node *initialiser = twin_syntax_find(declarator, TWIN_SYNTAX_INITIALISER);
    return initialiser ? initialiser->child : NULL;
}

const twin_syntax_node *twin_node_statement(const twin_syntax_node *node)
{
    while (node->parent && !twin_syntax_is_statement(node) &&
           node->kind != TWIN_SYNTAX_DECLARATION && node->kind != TWIN_SYNTAX_FUNCTION) {
        node = node->parent;
    }
    return node;
}

bool twin_node_stores(const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_ASSIGN || node->kind == TWIN_SYNTAX_POSTFIX ||
           (node->kind == TWIN_SYNTAX_UNARY &&
            (strcmp(node->text, "++") == 0 || strcmp(node->text, "--") == 0));
}

/* Whether `node` is a part of its first child itself, and not of what that points to. */
static bool is_part(const twin_syntax_node *node)
{
    return (node->kind == TWIN_SYNTAX_MEMBER || node->kind == TWIN_SYNTAX_SUBSCRIPT) &&
           node->child->layout->kind != TWIN_LAYOUT_POINTER;
}

const twin_syntax_node *twin_node_variable(const twin_syntax_node *place)
{
    for (place = twin_node_ungrouped(place); is_part(place);) {
        place = twin_node_ungrouped(place->child);
    }
    return place->kind == TWIN_SYNTAX_NAME ? place : NULL;
}

static bool is_evaluated(const twin_syntax_node *node)
{
    for (; node->parent && !twin_syntax_is_statement(node); node = node->parent) {
        if (node->kind == TWIN_SYNTAX_LENGTH || node->kind == TWIN_SYNTAX_MEASURE ||
            node->kind == TWIN_SYNTAX_SPECIFIERS ||
            (node->parent->kind == TWIN_SYNTAX_DESIGNATED && node->next) ||
            (node->kind == TWIN_SYNTAX_DECLARATOR && node->space != TWIN_SPACE_PRIVATE)) {
            return false;
        }
        if (twin_syntax_is_expression(node) && node->parent->kind == TWIN_SYNTAX_DECLARATOR) {
            return false;
        }
    }
    return node->parent && node->kind != TWIN_SYNTAX_LABEL;
}

bool twin_node_is_operand(const twin_syntax_node *node)
{
    if (!twin_syntax_is_expression(node) || node->parent->kind == TWIN_SYNTAX_STATEMENT ||
        node->role == TWIN_ROLE_STEP) {
        return false;
    }
    const twin_syntax_node *place = node;
    while (place == place->parent->child &&
           (place->parent->kind == TWIN_SYNTAX_GROUP || is_part(place->parent))) {
        place = place->parent;
    }
    const twin_syntax_node *user = place->parent;
    const bool exposes = user->kind == TWIN_SYNTAX_UNARY && strcmp(user->text, "&") == 0;
    return !(place == user->child && (exposes || twin_node_stores(user))) &&
           is_evaluated(node->parent);
}

/* How tightly an expression holds together. Those from BITS to SHIFT are easily misread. */
typedef enum binding {
    BINDS_COMMA,
    BINDS_ASSIGN,
    BINDS_CHOICE,
    BINDS_LOGIC,
    BINDS_BITS,
    BINDS_COMPARISON,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_SUFFIX
} binding;

static binding binding_of_operator(const char *text)
{
    if (strcmp(text, "&&") == 0 || strcmp(text, "||") == 0) {
        return BINDS_LOGIC;
    }
    if (strcmp(text, "<<") == 0 || strcmp(text, ">>") == 0) {
        return BINDS_SHIFT;
    }
    return strchr("&|^", text[0])    ? BINDS_BITS
           : strchr("<>=!", text[0]) ? BINDS_COMPARISON
           : strchr("+-", text[0])   ? BINDS_SUM
                                     : BINDS_PRODUCT;
}

static binding binding_of(const twin_syntax_node *node)
{
    switch (node->kind) {
    case TWIN_SYNTAX_COMMA:
        return BINDS_COMMA;
    case TWIN_SYNTAX_ASSIGN:
        return BINDS_ASSIGN;
    case TWIN_SYNTAX_CHOICE:
        return BINDS_CHOICE;
    case TWIN_SYNTAX_BINARY:
        return binding_of_operator(node->text);
    case TWIN_SYNTAX_UNARY:
    case TWIN_SYNTAX_CAST:
    case TWIN_SYNTAX_VECTOR:
    case TWIN_SYNTAX_MEASURE:
        return BINDS_PREFIX;
    default:
        return BINDS_SUFFIX;
    }
}

static bool needs_group_in_binary(const twin_syntax_node *inner, const twin_syntax_node *node)
{
    const binding own = binding_of(inner), outer = binding_of(node->parent);
    const bool is_left = node == node->parent->child;
    if (own == outer) {
        return !is_left || own == BINDS_COMPARISON ||
               (own < BINDS_SUM && strcmp(inner->text, node->parent->text) != 0);
    }
    if (outer == BINDS_BITS || outer == BINDS_SHIFT) {
        return own < BINDS_PREFIX;
    }
    return own < outer || own == BINDS_BITS || own == BINDS_SHIFT;
}

bool twin_node_needs_group(const twin_syntax_node *inner, const twin_syntax_node *node)
{
    const binding own = binding_of(inner);
    const twin_syntax_node *parent = node->parent;
    switch (parent->kind) {
    case TWIN_SYNTAX_BINARY:
        return needs_group_in_binary(inner, node);
    case TWIN_SYNTAX_CHOICE:
        return own <= BINDS_CHOICE;
    case TWIN_SYNTAX_UNARY:
    case TWIN_SYNTAX_CAST:
        return own < BINDS_PREFIX;
    case TWIN_SYNTAX_MEASURE:
        return true;
    case TWIN_SYNTAX_SUBSCRIPT:
    case TWIN_SYNTAX_MEMBER:
    case TWIN_SYNTAX_POSTFIX:
        return node == parent->child && own < BINDS_SUFFIX;
    case TWIN_SYNTAX_STATEMENT:
    case TWIN_SYNTAX_GROUP:
        return false;
    default:
        return own == BINDS_COMMA || (own == BINDS_ASSIGN && node->role == TWIN_ROLE_CONDITION);
    }
}
