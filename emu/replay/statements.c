/* Chooses the points of one function, by walking its statements.
 *
 * A statement is open if records can go inside it, and otherwise it counts as one step, as does the
 * use of a macro. Each iteration of an open loop and each call makes a record, so the next record
 * always tells which way a condition went. */
#include "emu/replay/recording.h"

#include <string.h>

typedef twin_syntax_node node;

typedef struct walker {
    twin_recording *r;
    bool has_goto; /* a cycle may then have no record, and conditions are not taken from them */
} walker;

static void walk_statement(walker *w, const node *statement, twin_token_run *pending);

static bool allows(const walker *w, uint32_t token)
{
    w->r->hides_statements |= !twin_recording_has_gap(w->r, token);
    return twin_recording_allows(w->r, token);
}

/* Records what is pending, if that can be done here. */
static bool flush(const walker *w, twin_token_run *pending, uint32_t token)
{
    pending->end = token;
    if (!allows(w, token)) {
        return false;
    }
    twin_record_assignments(w->r, *pending, token);
    *pending = (twin_token_run){token, .end = token};
    return true;
}

static bool is_jump(const node *statement)
{
    return statement->kind == TWIN_SYNTAX_JUMP ||
           (statement->kind == TWIN_SYNTAX_RETURN && !statement->child);
}

static void walk_block(walker *w, const node *block, twin_token_run *pending)
{
    uint32_t before = twin_recording_inside(w->r, block);
    bool has_gap = flush(w, pending, before);
    for (const node *each = block->child; each; each = each->next) {
        if (has_gap && is_jump(each)) {
            twin_recording_mark(w->r, before, TWIN_POINT_JUMP, each);
        }
        walk_statement(w, each, pending);
        before = each->end;
        has_gap = flush(w, pending, before);
        for (const node *n = each->child; has_gap && n; n = n->next) {
            if (n->kind == TWIN_SYNTAX_DECLARATOR && n->space == TWIN_SPACE_LOCAL) {
                twin_recording_add_address(w->r, before, n, "&", n->text);
            }
        }
        if (has_gap && each->kind == TWIN_SYNTAX_LABEL) {
            twin_recording_mark(w->r, before, TWIN_POINT_LABEL, each);
        }
    }
}

static uint32_t body_start(const twin_recording *r, const node *body)
{
    const node *head = body->parent;
    if (body->kind == TWIN_SYNTAX_BLOCK) {
        return twin_recording_inside(r, body);
    }
    if (body->role == TWIN_ROLE_ELSE) {
        return twin_syntax_part(head, TWIN_ROLE_BODY)->end + 1;
    }
    return head->kind == TWIN_SYNTAX_DO ? head->at + 1
                                        : twin_recording_after_parentheses(r, head->at + 1);
}

static bool can_open(const walker *w, const node *body)
{
    return allows(w, body_start(w->r, body)) &&
           (body->kind == TWIN_SYNTAX_BLOCK || allows(w, body->end));
}

static twin_token_run head_of(const twin_recording *r, const node *statement)
{
    uint32_t end = statement->kind == TWIN_SYNTAX_DO
                       ? statement->at
                       : twin_recording_after_parentheses(r, statement->at + 1);
    return (twin_token_run){statement->at, end, .variables_only = true};
}

/* Braces go round a body that has none. */
static void walk_body(walker *w, const node *body)
{
    twin_recording *r = w->r;
    uint32_t start = body_start(r, body);
    twin_token_run pending = {start, .end = start};
    bool has_braces = body->kind == TWIN_SYNTAX_BLOCK;
    if (!has_braces) {
        twin_recording_share(r, start, "{");
    }
    if (body->role == TWIN_ROLE_BODY) {
        twin_recording_mark(r, start, TWIN_POINT_BODY, body->parent);
        twin_record_assignments(r, head_of(r, body->parent), start);
    }
    if (!has_braces && is_jump(body)) {
        twin_recording_mark(r, start, TWIN_POINT_JUMP, body);
    }
    walk_statement(w, body, &pending);
    if (!has_braces) {
        flush(w, &pending, body->end);
        twin_recording_share(r, body->end, "}");
    }
}

static bool is_open(const walker *w, const node *statement)
{
    bool is_loop = statement->kind != TWIN_SYNTAX_IF;
    return !(is_loop && w->r->density == TWIN_DENSITY_NO_LOOPS) &&
           !twin_syntax_find(statement, TWIN_SYNTAX_LABEL) &&
           can_open(w, twin_syntax_part(statement, TWIN_ROLE_BODY));
}

static void walk_branches(walker *w, const node *statement)
{
    const node *condition = twin_syntax_part(statement, TWIN_ROLE_CONDITION);
    const node *otherwise = twin_syntax_part(statement, TWIN_ROLE_ELSE);
    if (condition && !w->has_goto && twin_recording_has_gap(w->r, condition->first) &&
        twin_recording_has_gap(w->r, condition->end)) {
        twin_recording_test(w->r, condition);
    }
    walk_body(w, twin_syntax_part(statement, TWIN_ROLE_BODY));
    if (otherwise && can_open(w, otherwise)) {
        walk_body(w, otherwise);
    } else if (otherwise && otherwise->kind == TWIN_SYNTAX_IF && is_open(w, otherwise)) {
        walk_branches(w, otherwise);
    }
}

/* What an open statement assigns is recorded inside it, but for its head's last assignments. */
static void walk_statement(walker *w, const node *statement, twin_token_run *pending)
{
    bool branches = statement->kind >= TWIN_SYNTAX_IF && statement->kind <= TWIN_SYNTAX_DO;
    const node *body = twin_syntax_part(statement, TWIN_ROLE_BODY);
    if (statement->kind == TWIN_SYNTAX_BLOCK) {
        walk_block(w, statement, pending);
    } else if (statement->kind == TWIN_SYNTAX_SWITCH && body->kind == TWIN_SYNTAX_BLOCK) {
        twin_token_run inner = {body->first + 1, .end = body->first + 1};
        walk_block(w, body, &inner);
        pending->variables_only = true;
    } else if (branches && is_open(w, statement)) {
        walk_branches(w, statement);
        if (allows(w, statement->end) && statement->parent->kind == TWIN_SYNTAX_BLOCK) {
            twin_token_run head = head_of(w->r, statement);
            bool is_do = statement->kind == TWIN_SYNTAX_DO;
            head.first = is_do ? body->end : pending->first;
            head.end = is_do ? statement->end : head.end;
            twin_record_assignments(w->r, head, statement->end);
        }
        *pending = (twin_token_run){statement->end, .end = statement->end};
    }
}

/* A kernel's own arguments are exact, and are recorded only to tell where its buffers are. */
static void record_parameters(twin_recording *r, uint32_t start, const node *function,
                              bool is_kernel)
{
    for (const node *n = twin_declarator_of(function)->child; n; n = n->next) {
        const node *parameter = n->kind == TWIN_SYNTAX_PARAMETER ? twin_declarator_of(n) : NULL;
        if (!parameter || !twin_is_identifier(parameter->text)) {
            continue;
        }
        if (parameter->is_arithmetic && !is_kernel) {
            twin_recording_add_values(r, start, TWIN_POINT_VALUE, function, parameter);
        } else if (twin_pointee_space(parameter)) {
            twin_recording_add_address(r, start, function, "", parameter->text);
        }
    }
}

void twin_recording_walk(twin_recording *r, const node *function, bool is_kernel)
{
    const node *body = twin_syntax_part(function, TWIN_ROLE_BODY);
    uint32_t start = twin_recording_inside(r, body);
    walker w = {r, false};
    for (const node *n = body; n < body + body->size; n++) {
        w.has_goto |= n->kind == TWIN_SYNTAX_JUMP && strcmp(n->text, "goto") == 0;
    }
    if (is_kernel) {
        twin_recording_insert(r, start, "twin_trace=twin_trace_start(twin_trace);", "");
    }
    r->placing = is_kernel ? TWIN_PLACED_AT_NODE : TWIN_PLACED_AT_CALL;
    twin_recording_mark(r, start, TWIN_POINT_ENTRY, function);
    if (is_kernel && r->facts->uses_sub_groups) {
        twin_recording_assume(r, start, function, "get_max_sub_group_size()");
    }
    record_parameters(r, start, function, is_kernel);
    r->placing = TWIN_PLACED_AT_NODE;
    twin_token_run pending = {start, .end = start};
    walk_block(&w, body, &pending);
}
