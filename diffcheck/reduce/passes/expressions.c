/* Puts an operand or a constant in the place of an expression. */
#include "core/datum.h"
#include "diffcheck/reduce/pass.h"

#include <math.h>
#include <string.h>

/* NULL for a value that has no literal. */
static const char *literal_of(twin_rewriter *rw, twin_datum value, twin_scalar type)
{
    static const char *const suffixes[TWIN_SCALAR_COUNT] = {[TWIN_SCALAR_UINT] = "u",
                                                            [TWIN_SCALAR_LONG] = "L",
                                                            [TWIN_SCALAR_ULONG] = "UL",
                                                            [TWIN_SCALAR_HALF] = "f",
                                                            [TWIN_SCALAR_FLOAT] = "f"};
    char digits[TWIN_DATUM_TEXT_BYTES];
    if (!isfinite(value.real) || !twin_datum_fit(&value, type)) {
        return NULL;
    }
    if (value.is_integer && (value.integer == INT32_MIN || value.integer == INT64_MIN)) {
        return value.integer == INT32_MIN ? "INT_MIN" : "LONG_MIN";
    }
    twin_datum_format(&value, type, digits);
    const bool needs_point = twin_scalars[type].is_float && !strpbrk(digits, ".e");
    return twin_arena_format(rw->arena, "%s%s%s", digits, needs_point ? ".0" : "",
                             suffixes[type] ? suffixes[type] : "");
}

/* The numbers behind CLK_LOCAL_MEM_FENCE and its kin are each driver's own. */
static bool is_flags(const twin_syntax_node *node)
{
    node = twin_node_ungrouped(node);
    if (node->kind == TWIN_SYNTAX_BINARY && strcmp(node->text, "|") == 0) {
        return is_flags(node->child->next);
    }
    return strncmp(node->text, "CLK_", strlen("CLK_")) == 0 ||
           (node->kind == TWIN_SYNTAX_NAME && !node->definition);
}

static void offer_value(twin_rewriter *rw, const twin_syntax_node *node, twin_datum value)
{
    if (is_flags(node)) {
        return;
    }
    const char *text = literal_of(rw, value, node->layout->scalar);
    if (text && node->layout->kind == TWIN_LAYOUT_VECTOR) {
        const bool has_suffix =
            node->parent->kind == TWIN_SYNTAX_MEMBER || node->parent->kind == TWIN_SYNTAX_SUBSCRIPT;
        text = twin_arena_format(rw->arena, has_suffix ? "((%s)(%s))" : "(%s)(%s)", node->type_name,
                                 text);
    }
    if (text) {
        twin_rewriter_replace(rw, node, text);
    }
}

/* A value that it really has, which keeps indices and counts in range; or else 1. */
static twin_datum likely_value(twin_rewriter *rw, const twin_syntax_node *node)
{
    const twin_value_profile *profile = twin_rewriter_profile(rw, node);
    if (!profile->is_seen) {
        return twin_datum_of_integer(1);
    }
    const twin_datum value = twin_datum_load(node->layout->scalar, &profile->bits);
    enum {
        READABLE = 4096
    };
    const bool is_readable = fabs(value.real) <= READABLE && value.real == trunc(value.real);
    return profile->is_constant || is_readable ? value : twin_datum_of_integer(1);
}

static bool can_stand_for(const twin_syntax_node *inner, const twin_syntax_node *node)
{
    if (!twin_syntax_is_expression(inner)) {
        return false;
    }
    if (inner->is_arithmetic && node->is_arithmetic) {
        return inner->layout->count == node->layout->count &&
               (inner->layout->count == 1 || inner->layout->scalar == node->layout->scalar);
    }
    return strcmp(inner->type_name, node->type_name) == 0 ||
           (node->layout->kind == TWIN_LAYOUT_POINTER && inner->layout->kind == TWIN_LAYOUT_ARRAY);
}

static bool has_operands(const twin_syntax_node *node)
{
    return node->kind != TWIN_SYNTAX_GROUP && node->kind != TWIN_SYNTAX_MEASURE &&
           node->kind != TWIN_SYNTAX_MEMBER;
}

static bool is_variable(const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_NAME && node->definition &&
           node->definition->parent->kind == TWIN_SYNTAX_DECLARATION;
}

/* Whether nothing would read the variable without `part`, but to store to it again. */
static bool is_last_reader(twin_rewriter *rw, const twin_syntax_node *name,
                           const twin_syntax_node *part)
{
    const twin_name_uses *uses = twin_rewriter_uses(rw, name->definition);
    for (size_t i = 0; i < uses->count; i++) {
        const twin_syntax_node *statement = twin_node_statement(uses->nodes[i]);
        const twin_syntax_node *target =
            statement->kind == TWIN_SYNTAX_STATEMENT && twin_node_stores(statement->child)
                ? twin_node_variable(statement->child->child)
                : NULL;
        if (!twin_node_holds(part, uses->nodes[i]) &&
            !(target && target->definition == name->definition)) {
            return false;
        }
    }
    return true;
}

/* Whether a variable or a call would go if only `kept`, which may be NULL, were left of `node`. */
static bool frees_something(twin_rewriter *rw, const twin_syntax_node *node,
                            const twin_syntax_node *kept)
{
    for (const twin_syntax_node *each = node; each < node + node->size; each++) {
        if (each == kept) {
            each += kept->size - 1;
        } else if ((each->kind == TWIN_SYNTAX_CALL && each->definition) ||
                   (is_variable(each) && is_last_reader(rw, each, node))) {
            return true;
        }
    }
    return false;
}

static void offer_operands(twin_rewriter *rw, const twin_syntax_node *node, bool must_free)
{
    for (const twin_syntax_node *inner = node->child; inner && has_operands(node);
         inner = inner->next) {
        if (can_stand_for(inner, node) && inner->kind != TWIN_SYNTAX_LITERAL &&
            (!must_free || frees_something(rw, node, inner))) {
            twin_rewriter_replace(rw, node, twin_rewriter_operand(rw, inner, node));
        }
    }
}

void twin_cut_terms(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (!twin_node_is_operand(node)) {
        return;
    }
    offer_operands(rw, node, true);
    const bool is_leaf = node->kind == TWIN_SYNTAX_CALL ? node->definition != NULL
                                                        : twin_node_variable(node) != NULL;
    if (node->is_arithmetic && is_leaf && node->kind != TWIN_SYNTAX_GROUP &&
        frees_something(rw, node, NULL)) {
        offer_value(rw, node, likely_value(rw, node));
    }
}

void twin_cut_operands(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (node->kind == TWIN_SYNTAX_ASSIGN && strcmp(node->text, "=") != 0) {
        twin_rewriter_add(rw, (twin_cut){.node = node});
        twin_rewriter_edit(rw, node->at, node->at + 1, "=");
    }
    if (!twin_node_is_operand(node) || node->kind == TWIN_SYNTAX_GROUP) {
        return;
    }
    offer_operands(rw, node, false);
    if (node->is_arithmetic && (node->kind != TWIN_SYNTAX_LITERAL || rw->is_thorough)) {
        const twin_datum likely = likely_value(rw, node);
        offer_value(rw, node, likely);
        if (rw->is_thorough && node->kind != TWIN_SYNTAX_LITERAL) {
            offer_value(rw, node, twin_datum_of_integer(likely.real == 0));
        }
    }
}

/* A chain of values, each made from the one before, is shortened many links at a time. */
void twin_cut_bypasses(twin_rewriter *rw, const twin_syntax_node *node)
{
    const twin_syntax_node *parent = node->parent, *latest = NULL;
    const bool is_stored = parent->kind == TWIN_SYNTAX_ASSIGN && node != parent->child;
    const twin_syntax_node *target = is_stored ? twin_node_variable(parent->child) : NULL;
    if (!(target || parent->kind == TWIN_SYNTAX_INITIALISER) || !node->is_arithmetic) {
        return;
    }
    for (const twin_syntax_node *each = node + 1; each < node + node->size; each++) {
        if (is_variable(each) && strcmp(each->type_name, node->type_name) == 0 &&
            !(target && target->definition == each->definition) &&
            (!latest || each->definition > latest->definition)) {
            latest = each;
        }
    }
    if (latest) {
        twin_rewriter_replace(rw, node, latest->text);
    }
}

/* Where one value goes into several results, no cut of a single use frees what it is made of. */
void twin_cut_repeats(twin_rewriter *rw, const twin_syntax_node *node)
{
    enum {
        MOST_CUTS = 16
    };
    const size_t count = rw->count;
    if (count == MOST_CUTS || !node->is_arithmetic || node->kind == TWIN_SYNTAX_LITERAL ||
        node->kind == TWIN_SYNTAX_GROUP || !twin_node_is_operand(node)) {
        return;
    }
    const twin_syntax_node *function = twin_syntax_enclosing(node, TWIN_SYNTAX_FUNCTION);
    for (const twin_syntax_node *each = function + function->size - 1; each > function; each--) {
        if (each == node || !twin_syntax_is_expression(each) ||
            !twin_rewriter_is_same(rw, each, node) || !twin_node_is_operand(each)) {
            continue;
        }
        if (each > node) {
            return;
        }
        if (rw->count == count) {
            offer_value(rw, node, twin_datum_of_integer(1));
        }
        if (rw->count > count) {
            twin_rewriter_edit(rw, each->first, each->end, rw->cuts[count].edits->text);
        }
    }
}

void twin_cut_constants(twin_rewriter *rw, const twin_syntax_node *node)
{
    const bool is_inside_cut = rw->count && twin_node_holds(rw->cuts[rw->count - 1].node, node);
    const bool is_number = node->kind == TWIN_SYNTAX_UNARY && node->size == 2 &&
                           node->child->kind == TWIN_SYNTAX_LITERAL;
    if (!is_inside_cut && !is_number && !node->has_effects && twin_syntax_is_expression(node) &&
        twin_rewriter_profile(rw, node)->is_constant) {
        offer_value(rw, node, likely_value(rw, node));
    }
}
