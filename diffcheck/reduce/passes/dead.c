/* Finds what cannot bear on the kernel's results: functions, types and variables that nothing live
 * uses, and statements that only store to those. It need not be sound, since every cut is tested.
 */
#include "diffcheck/reduce/pass.h"

#include <string.h>

typedef enum purity {
    PURITY_UNKNOWN,
    PURITY_PURE,
    PURITY_ACTS
} purity;

typedef struct mark {
    bool kept;
    bool live; /* of a definition: something that is kept names it */
    uint8_t purity;
} mark;

typedef struct marker {
    twin_rewriter *rw;
    mark *marks;
    twin_map words; /* of all that is kept, for the names of types */
    bool has_changed;
} marker;

static mark *mark_of(const marker *m, const twin_syntax_node *node)
{
    return &m->marks[node - m->rw->syntax->nodes];
}

static bool is_live_word(const marker *m, uint32_t token)
{
    const char *word = m->rw->syntax->tokens[token].text;
    return twin_map_get(&m->words, word, strlen(word)) != NULL;
}

static void keep_whole(marker *m, const twin_syntax_node *root)
{
    for (const twin_syntax_node *node = root; node < root + root->size; node++) {
        mark_of(m, node)->kept = true;
        if (node->definition) {
            mark_of(m, node->definition)->live = true;
        }
        for (uint32_t i = node->first; node->kind == TWIN_SYNTAX_SPECIFIERS && i < node->end; i++) {
            const char *word = m->rw->syntax->tokens[i].text;
            *twin_map_slot(&m->words, m->rw->arena, word, strlen(word)) = m;
        }
    }
}

/* What can be cut by itself: a statement, a declaration, one of its declarators, or a function. */
static bool is_piece(const twin_syntax_node *node)
{
    return twin_node_statement(node) == node ||
           (node->kind == TWIN_SYNTAX_DECLARATOR && node->parent->kind == TWIN_SYNTAX_DECLARATION);
}

/* Marks the pieces that enclose a node as live, with their parts that are not pieces themselves. */
static void keep(marker *m, const twin_syntax_node *node)
{
    for (; node->parent && !mark_of(m, node)->kept; node = node->parent) {
        if (!is_piece(node)) {
            continue;
        }
        m->has_changed = mark_of(m, node)->kept = true;
        if (node->definition) {
            mark_of(m, node->definition)->live = true;
        }
        for (const twin_syntax_node *child = node->child; child; child = child->next) {
            if (!is_piece(child)) {
                keep_whole(m, child);
            }
        }
    }
}

static bool call_acts(marker *m, const twin_syntax_node *call);

static bool function_acts(marker *m, const twin_syntax_node *function)
{
    mark *own = mark_of(m, function);
    if (own->purity == PURITY_UNKNOWN) {
        own->purity = PURITY_PURE;
        for (const twin_syntax_node *node = function; node < function + function->size; node++) {
            const bool stores_outside =
                twin_node_stores(node) &&
                (!twin_node_variable(node->child) || node->child->space != TWIN_SPACE_PRIVATE);
            if (stores_outside || (node->kind == TWIN_SYNTAX_CALL && call_acts(m, node))) {
                own->purity = PURITY_ACTS;
                break;
            }
        }
    }
    return own->purity == PURITY_ACTS;
}

static bool call_acts(marker *m, const twin_syntax_node *call)
{
    if (!call->definition) {
        return call->acts;
    }
    const twin_syntax_node *function = call->definition->parent;
    return function->kind != TWIN_SYNTAX_FUNCTION || function_acts(m, function);
}

static bool is_type_used(const marker *m, const twin_syntax_node *specifiers)
{
    const twin_syntax_node *body = twin_syntax_find(specifiers, TWIN_SYNTAX_RECORD);
    body = body ? body : twin_syntax_find(specifiers, TWIN_SYNTAX_ENUM);
    const uint32_t tag = (body ? body->first : specifiers->end) - 1;
    const bool has_tag = (body || !specifiers->next) && !twin_rewriter_is(m->rw, tag, "struct") &&
                         !twin_rewriter_is(m->rw, tag, "union") &&
                         !twin_rewriter_is(m->rw, tag, "enum");
    return has_tag && is_live_word(m, tag);
}

static bool is_needed(marker *m, const twin_syntax_node *node)
{
    if (twin_node_stores(node)) {
        const twin_syntax_node *name = twin_node_variable(node->child);
        return !name || !name->definition || mark_of(m, name->definition)->live;
    }
    switch (node->kind) {
    case TWIN_SYNTAX_CALL:
        return call_acts(m, node);
    case TWIN_SYNTAX_RETURN:
        return true;
    case TWIN_SYNTAX_JUMP:
        return strcmp(node->text, "goto") == 0 || mark_of(m, twin_node_jump_target(node))->kept;
    case TWIN_SYNTAX_LABEL:
        return twin_node_is_case(node)
                   ? mark_of(m, twin_syntax_enclosing(node, TWIN_SYNTAX_SWITCH))->kept
                   : twin_rewriter_count_word(m->rw, node->text) > 1;
    case TWIN_SYNTAX_DECLARATOR:
    case TWIN_SYNTAX_ENUMERATOR:
        if (twin_syntax_enclosing(node, TWIN_SYNTAX_RECORD) && node->layout) {
            return false;
        }
        return node->definition ? mark_of(m, node->definition)->live
                                : is_piece(node) && is_live_word(m, node->at);
    case TWIN_SYNTAX_SPECIFIERS:
        return node->parent->kind == TWIN_SYNTAX_DECLARATION && is_type_used(m, node);
    default:
        return false;
    }
}

static bool is_wanted_outside(const twin_rewriter *rw, const char *name)
{
    const twin_launch *launch = &rw->candidate->launch;
    bool is_wanted = strcmp(name, launch->call.kernel) == 0;
    for (size_t i = 0; i < launch->source.unit_count; i++) {
        is_wanted |= i != rw->unit && strstr(launch->source.units[i].files->text, name);
    }
    return is_wanted;
}

static void mark_roots(marker *m)
{
    for (const twin_syntax_node *item = m->rw->syntax->nodes->child; item; item = item->next) {
        for (const twin_syntax_node *node = item->child; node; node = node->next) {
            const bool defines = node->kind == TWIN_SYNTAX_DECLARATOR && node->definition &&
                                 (item->kind == TWIN_SYNTAX_FUNCTION || !node->is_function);
            if (defines && is_wanted_outside(m->rw, node->text)) {
                keep(m, node);
            }
        }
    }
}

static void mark_all(marker *m)
{
    const twin_syntax_node *nodes = m->rw->syntax->nodes;
    mark_roots(m);
    while (m->has_changed) {
        m->has_changed = false;
        for (const twin_syntax_node *node = nodes + m->rw->syntax->node_count - 1; node > nodes;
             node--) {
            if (mark_of(m, node)->kept) {
                continue;
            }
            const twin_syntax_node *function = twin_syntax_enclosing(node, TWIN_SYNTAX_FUNCTION);
            const bool is_reached = !function || mark_of(m, function)->kept ||
                                    (node->parent == function && node->is_function);
            if (is_reached && is_needed(m, node)) {
                keep(m, node);
            }
        }
    }
}

/* Each dropped declarator takes a different comma with it. */
static void cut_declarator(const marker *m, const twin_syntax_node *node)
{
    bool follows_kept = false;
    for (const twin_syntax_node *each = node->parent->child->next; each && each != node;
         each = each->next) {
        follows_kept |= mark_of(m, each)->kept;
    }
    twin_rewriter_add(m->rw, (twin_cut){.node = node});
    twin_rewriter_edit(m->rw, node->first - follows_kept, node->end + (!follows_kept && node->next),
                       "");
}

void twin_list_dead_code(twin_rewriter *rw)
{
    const twin_syntax_node *nodes = rw->syntax->nodes;
    marker m = {rw, .marks = TWIN_NEW_ARRAY(rw->arena, mark, rw->syntax->node_count)};
    mark_all(&m);
    m.marks->kept = true;
    for (const twin_syntax_node *node = nodes + rw->syntax->node_count - 1; node > nodes; node--) {
        if (mark_of(&m, node)->kept || !mark_of(&m, node->parent)->kept) {
            continue;
        }
        if (node->kind == TWIN_SYNTAX_DECLARATOR) {
            cut_declarator(&m, node);
        } else {
            twin_rewriter_delete(rw, node);
        }
    }
}
