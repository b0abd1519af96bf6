/* Takes statements out, and replaces branches, loops and blocks by their bodies. */
#include "diffcheck/reduce/pass.h"

#include <string.h>

static bool is_unused_declarator(twin_rewriter *rw, const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_DECLARATOR && node->definition &&
           node->parent->kind == TWIN_SYNTAX_DECLARATION &&
           node->parent->parent->kind != TWIN_SYNTAX_RECORD &&
           (node->definition != node || twin_rewriter_uses(rw, node)->count == 0);
}

/* Declarations go once nothing uses them. A function's last `return` has to stay. */
static bool can_go(const twin_syntax_node *node)
{
    if (!twin_syntax_is_statement(node) || node->role == TWIN_ROLE_BODY) {
        return false;
    }
    return node->kind != TWIN_SYNTAX_RETURN || !node->child || node->next ||
           node->parent->parent->kind != TWIN_SYNTAX_FUNCTION;
}

void twin_cut_statements(twin_rewriter *rw, const twin_syntax_node *node)
{
    const bool has_else = node->role == TWIN_ROLE_BODY && node->parent->kind == TWIN_SYNTAX_IF &&
                          node->next && node->kind != TWIN_SYNTAX_BLOCK;
    if (can_go(node) || has_else) {
        twin_rewriter_delete(rw, node);
    } else if (is_unused_declarator(rw, node)) {
        twin_rewriter_add(rw, (twin_cut){.node = node});
        twin_rewriter_drop_declarator(rw, node);
    }
}

void twin_cut_neighbours(twin_rewriter *rw, const twin_syntax_node *node)
{
    enum {
        MOST = 3
    };
    const twin_syntax_node *last = node->parent->kind == TWIN_SYNTAX_BLOCK ? node->next : NULL;
    for (uint64_t count = 2; last && count <= MOST; count++, last = last->next) {
        twin_rewriter_add(rw, (twin_cut){.node = node, .a = count});
        twin_rewriter_edit(rw, node->first, last->end, "");
    }
}

static bool is_unreached(twin_rewriter *rw, const twin_syntax_node *statement)
{
    bool is_profiled = false;
    for (const twin_syntax_node *node = statement; node < statement + statement->size; node++) {
        const twin_value_profile *profile = twin_rewriter_profile(rw, node);
        if (profile->is_seen) {
            return false;
        }
        is_profiled |= profile->is_profiled;
    }
    return is_profiled;
}

void twin_cut_unreached(twin_rewriter *rw, const twin_syntax_node *node)
{
    const bool is_inside_cut = rw->count && twin_node_holds(rw->cuts[rw->count - 1].node, node);
    const bool is_branch = node->role == TWIN_ROLE_BODY && node->parent->kind == TWIN_SYNTAX_IF;
    if (!is_inside_cut && (can_go(node) || is_branch) && is_unreached(rw, node)) {
        twin_rewriter_delete(rw, node);
    }
}

/* The statements from `first` up to `end`, without their jumps out of `owner`. */
static const char *text_without_jumps(twin_rewriter *rw, const twin_syntax_node *owner,
                                      const twin_syntax_node *first, const twin_syntax_node *last)
{
    twin_syntax_edit *edits = NULL;
    size_t count = 0;
    for (const twin_syntax_node *node = first; node < last + last->size; node++) {
        if ((node->kind == TWIN_SYNTAX_JUMP && twin_node_jump_target(node) == owner) ||
            (twin_node_is_case(node) && twin_syntax_enclosing(node, TWIN_SYNTAX_SWITCH) == owner)) {
            TWIN_PUSH(rw->arena, edits, count, ((twin_syntax_edit){node->first, node->end, ";"}));
        }
    }
    return twin_rewriter_span(rw, first->first, last->end, edits, count);
}

static void unwrap_loop(twin_rewriter *rw, const twin_syntax_node *loop)
{
    const twin_syntax_node *start = twin_syntax_part(loop, TWIN_ROLE_START);
    const twin_syntax_node *body = twin_syntax_part(loop, TWIN_ROLE_BODY);
    const char *text = text_without_jumps(rw, loop, body, body);
    if (start && start->child) {
        text = twin_arena_format(rw->arena, "{%s %s}", twin_rewriter_text(rw, start), text);
    }
    twin_rewriter_replace(rw, loop, text);
}

static void unwrap_switch(twin_rewriter *rw, const twin_syntax_node *node)
{
    const twin_syntax_node *body = twin_syntax_part(node, TWIN_ROLE_BODY);
    for (const twin_syntax_node *label = body->child; label; label = label->next) {
        if (!twin_node_is_case(label) || !label->next || twin_node_is_case(label->next)) {
            continue;
        }
        const twin_syntax_node *last = label->next;
        while (last->next && last->kind != TWIN_SYNTAX_JUMP) {
            last = last->next;
        }
        twin_rewriter_replace(
            rw, node,
            twin_arena_format(rw->arena, "{%s}", text_without_jumps(rw, node, label->next, last)));
    }
}

static void unwrap_branch(twin_rewriter *rw, const twin_syntax_node *node)
{
    const twin_syntax_node *yes = twin_syntax_part(node, TWIN_ROLE_BODY);
    const twin_syntax_node *no = twin_syntax_part(node, TWIN_ROLE_ELSE);
    if (!twin_node_is_empty(yes)) {
        twin_rewriter_replace(rw, node, twin_rewriter_text(rw, yes));
    }
    if (no) {
        twin_rewriter_replace(rw, node, twin_rewriter_text(rw, no));
    }
    if (no && twin_node_is_empty(yes)) {
        twin_rewriter_replace(rw, node,
                              twin_arena_format(rw->arena, "if (!(%s)) %s",
                                                twin_rewriter_text(rw, node->child),
                                                twin_rewriter_text(rw, no)));
    }
}

void twin_cut_bodies(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (node->kind == TWIN_SYNTAX_IF) {
        unwrap_branch(rw, node);
    } else if (node->kind == TWIN_SYNTAX_SWITCH) {
        unwrap_switch(rw, node);
    } else if (twin_syntax_is_loop(node)) {
        unwrap_loop(rw, node);
    }
}

/* Its variables join the outer scope, so those whose names are taken get others. */
static void dissolve(twin_rewriter *rw, const twin_syntax_node *block)
{
    const twin_syntax_node *function = twin_syntax_enclosing(block, TWIN_SYNTAX_FUNCTION);
    twin_rewriter_add(rw, (twin_cut){.node = block});
    twin_rewriter_edit(rw, block->first, block->first + 1, "");
    twin_rewriter_edit(rw, block->end - 1, block->end, "");
    for (const twin_syntax_node *node = block; node < block + block->size; node++) {
        if (node->kind == TWIN_SYNTAX_DECLARATOR && node->definition == node &&
            node->parent->parent == block &&
            twin_rewriter_has_word_outside(rw, function, block, node->text)) {
            twin_rewriter_rename(rw, node, twin_rewriter_fresh_name(rw, node->text));
        }
    }
}

static bool needs_braces(const twin_rewriter *rw, const twin_syntax_node *block)
{
    const twin_syntax_node *only = block->child;
    if (!only || only->next || only->kind == TWIN_SYNTAX_DECLARATION ||
        block->parent->kind == TWIN_SYNTAX_SWITCH || block->parent->kind == TWIN_SYNTAX_DO) {
        return true;
    }
    /* An `else` would go to an inner `if`. */
    return only->kind >= TWIN_SYNTAX_IF && only->kind <= TWIN_SYNTAX_SWITCH &&
           (twin_rewriter_is(rw, block->end, "else") || twin_syntax_part(only, TWIN_ROLE_ELSE));
}

void twin_cut_blocks(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (node->kind == TWIN_SYNTAX_BLOCK && twin_syntax_is_statement(node->parent) &&
        (node->parent->kind == TWIN_SYNTAX_BLOCK || !needs_braces(rw, node))) {
        dissolve(rw, node);
    }
}
