/* Simplifies types: drops fields, takes structs apart, spells typedefs out and shortens tables. */
#include "diffcheck/reduce/pass.h"

#include <inttypes.h>
#include <string.h>

static bool is_member(const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_DECLARATOR && node->parent->parent &&
           node->parent->parent->kind == TWIN_SYNTAX_RECORD;
}

static bool is_field_of(const twin_rewriter *rw, const twin_field *field,
                        const twin_syntax_node *member)
{
    const twin_place *place = &rw->syntax->tokens[member->at].place;
    return field->place.line == place->line && field->place.column == place->column &&
           strcmp(field->name, member->text) == 0;
}

/* For lists with all their braces and no designators. */
static void drop_initial_values(twin_rewriter *rw, const twin_syntax_node *braces,
                                const twin_layout *layout, const twin_syntax_node *member)
{
    size_t index = 0;
    for (const twin_syntax_node *item = braces->child; item; item = item->next, index++) {
        const twin_field *field =
            layout->fields && index < layout->count ? &layout->fields[index] : NULL;
        if (item->kind == TWIN_SYNTAX_DESIGNATED) {
            if (twin_rewriter_is(rw, item->first + 1, member->text)) {
                twin_rewriter_drop_item(rw, item);
            }
        } else if (field && is_field_of(rw, field, member)) {
            if (braces->child->next) {
                twin_rewriter_drop_item(rw, item);
            }
        } else if (item->kind == TWIN_SYNTAX_BRACES && (field || layout->element)) {
            drop_initial_values(rw, item, field ? field->layout : layout->element, member);
        }
    }
}

void twin_cut_members(twin_rewriter *rw, const twin_syntax_node *member)
{
    if (!is_member(member) || twin_rewriter_uses(rw, member)->count) {
        return;
    }
    const twin_syntax_node *record = member->parent->parent;
    if (!record->child->next && !member->next && member->parent->child->next == member) {
        return;
    }
    twin_rewriter_add(rw, (twin_cut){.node = member});
    twin_rewriter_drop_declarator(rw, member);
    const twin_syntax_node *nodes = rw->syntax->nodes;
    for (const twin_syntax_node *node = nodes; node < nodes + rw->syntax->node_count; node++) {
        if (node->kind == TWIN_SYNTAX_BRACES && node->parent->kind == TWIN_SYNTAX_INITIALISER) {
            drop_initial_values(rw, node, node->parent->parent->layout, member);
        } else if (node->kind == TWIN_SYNTAX_BRACES && node->parent->kind == TWIN_SYNTAX_COMPOUND) {
            drop_initial_values(rw, node, node->parent->layout, member);
        }
    }
}

static const char *initial_text(twin_rewriter *rw, const twin_syntax_node *variable, size_t index)
{
    const twin_syntax_node *braces = twin_node_initial_value(variable);
    const twin_field *field = &variable->layout->fields[index];
    if (!braces) {
        return "";
    }
    const twin_syntax_node *value = twin_syntax_child(braces, index);
    if (twin_syntax_find(braces, TWIN_SYNTAX_DESIGNATED)) {
        for (value = braces->child;
             value && !twin_rewriter_is(rw, value->first + 1, field->name);) {
            value = value->next;
        }
        value = value ? value->child : NULL;
    }
    const bool is_aggregate = field->layout->fields || field->layout->element;
    if (!value || (is_aggregate && value->kind == TWIN_SYNTAX_LITERAL)) {
        return is_aggregate ? " = {0}" : " = 0";
    }
    return twin_arena_format(rw->arena, " = %s", twin_rewriter_text(rw, value));
}

/* Gives one field a variable of its own, and returns its declaration: "" if nothing uses it. */
static const char *split_field(twin_rewriter *rw, const twin_syntax_node *variable, size_t index)
{
    const twin_name_uses *uses = twin_rewriter_uses(rw, variable);
    const twin_syntax_node *member = NULL;
    const char *name = NULL;
    for (size_t i = 0; i < uses->count; i++) {
        const twin_syntax_node *access = uses->nodes[i]->parent;
        if (strcmp(access->text, variable->layout->fields[index].name) == 0) {
            member = access->definition;
            name =
                name ? name
                     : twin_rewriter_fresh_name(
                           rw, twin_arena_format(rw->arena, "%s_%s", variable->text, member->text));
            twin_rewriter_edit(rw, access->first, access->end, name);
        }
    }
    if (!member) {
        return "";
    }
    twin_syntax_edit rename = {member->at, member->at + 1, name};
    return twin_arena_format(rw->arena, "%s %s %s%s;\n",
                             variable->space == TWIN_SPACE_LOCAL ? "local" : "",
                             twin_rewriter_text(rw, member->parent->child),
                             twin_rewriter_span(rw, member->first, member->end, &rename, 1),
                             initial_text(rw, variable, index));
}

static bool is_used_only_by_field(twin_rewriter *rw, const twin_syntax_node *variable)
{
    const twin_syntax_node *value = twin_node_initial_value(variable);
    const twin_name_uses *uses = twin_rewriter_uses(rw, variable);
    bool is_so = uses->count && (!value || value->kind == TWIN_SYNTAX_BRACES);
    for (size_t i = 0; i < uses->count; i++) {
        const twin_syntax_node *access = uses->nodes[i]->parent;
        is_so &= access->kind == TWIN_SYNTAX_MEMBER && access->definition;
    }
    return is_so;
}

void twin_cut_records(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (node->kind != TWIN_SYNTAX_DECLARATOR || node->definition != node || node->is_function ||
        node->layout->kind != TWIN_LAYOUT_STRUCT ||
        node->parent->parent->kind != TWIN_SYNTAX_BLOCK || !is_used_only_by_field(rw, node)) {
        return;
    }
    const char *declarations = "";
    twin_rewriter_add(rw, (twin_cut){.node = node});
    twin_rewriter_drop_declarator(rw, node);
    for (size_t i = 0; i < node->layout->count; i++) {
        declarations = twin_arena_format(rw->arena, "%s%s", declarations, split_field(rw, node, i));
    }
    twin_rewriter_edit(rw, node->parent->end, node->parent->end, declarations);
}

void twin_cut_aliases(twin_rewriter *rw, const twin_syntax_node *node)
{
    const twin_syntax_node *declaration = node->parent;
    if (node->kind != TWIN_SYNTAX_DECLARATOR || node->end != node->first + 1 ||
        !twin_rewriter_is(rw, declaration->first, "typedef") || declaration->child->child) {
        return;
    }
    const char *type =
        twin_rewriter_span(rw, declaration->first + 1, declaration->child->end, NULL, 0);
    twin_rewriter_add(rw, (twin_cut){.node = node});
    twin_rewriter_drop_declarator(rw, node);
    for (uint32_t i = declaration->end; i < declaration->parent->end; i++) {
        if (rw->syntax->tokens[i].owner->kind == TWIN_SYNTAX_SPECIFIERS &&
            twin_rewriter_is(rw, i, node->text)) {
            twin_rewriter_edit(rw, i, i + 1, type);
        }
    }
}

static void shorten(twin_rewriter *rw, const twin_syntax_node *braces)
{
    size_t count = 0;
    for (const twin_syntax_node *item = braces->child; item; item = item->next) {
        count++;
    }
    for (size_t kept = 1; kept < count; kept *= 4) {
        twin_rewriter_add(rw, (twin_cut){.node = braces, .a = kept});
        twin_rewriter_edit(rw, twin_syntax_child(braces, kept - 1)->end, braces->end - 1, "");
    }
}

static void count_lengths(twin_rewriter *rw, const twin_syntax_node *declarator)
{
    const twin_layout *layout = declarator->layout;
    for (const twin_syntax_node *node = declarator->child; node && layout->element;
         node = node->next, layout = layout->element) {
        if (node->kind == TWIN_SYNTAX_LENGTH && node->child &&
            node->child->kind != TWIN_SYNTAX_LITERAL) {
            twin_rewriter_replace(rw, node->child,
                                  twin_arena_format(rw->arena, "%" PRIu64, layout->count));
        }
    }
}

void twin_cut_tables(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (node->kind == TWIN_SYNTAX_BRACES) {
        shorten(rw, node);
    } else if (node->kind == TWIN_SYNTAX_DECLARATOR) {
        count_lengths(rw, node);
    }
}
