/* Chooses the points: walks the statements of a kernel and of the functions that it calls.
 *
 * A statement is open if records can go inside it, and otherwise it counts as one step, as does the
 * use of a macro. Each iteration of an open loop and each call makes a record, so the next record
 * always tells which way a condition went. */
#include "emu/replay/recording.h"

#include <string.h>

typedef twin_syntax_node node;

enum {
    MOST_OPERAND_POINTS = 24
};

static const char PARAMETER[] = " __global*restrict twin_trace";

typedef struct walker {
    twin_recording *r;
    bool has_goto; /* a cycle may then have no record, and conditions are not taken from them */
} walker;

static void walk_statement(walker *w, const node *statement, twin_token_run *pending);

static bool is_text(const twin_recording *r, uint32_t token, const char *text)
{
    return strcmp(r->syntax->tokens[token].text, text) == 0;
}

/* The token after the parenthesis that closes the one at `open`. */
static uint32_t after_parentheses(const twin_recording *r, uint32_t open)
{
    uint32_t depth = 0;
    do {
        depth += (uint32_t)is_text(r, open, "(") - (uint32_t)is_text(r, open, ")");
        open++;
    } while (depth && open < r->syntax->token_count);
    return open;
}

static bool allows(const walker *w, uint32_t token)
{
    w->r->hides_statements |= !twin_recording_has_gap(w->r, token);
    return twin_recording_allows(w->r, token);
}

/* Some pragmas must come first in a block. */
static uint32_t inside_of(const twin_recording *r, const node *block)
{
    uint32_t token = block->first + 1;
    while (r->syntax->tokens[token].text[0] == '#' && r->syntax->tokens[token].owner == block) {
        token++;
    }
    return token;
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
    uint32_t before = inside_of(w->r, block);
    bool has_gap = flush(w, pending, before);
    for (const node *each = block->child; each; each = each->next) {
        if (has_gap && is_jump(each)) {
            twin_recording_mark(w->r, before, TWIN_POINT_JUMP, each);
        }
        walk_statement(w, each, pending);
        before = each->end;
        has_gap = flush(w, pending, before);
        if (has_gap && each->kind == TWIN_SYNTAX_LABEL) {
            twin_recording_mark(w->r, before, TWIN_POINT_LABEL, each);
        }
    }
}

static uint32_t body_start(const twin_recording *r, const node *body)
{
    const node *head = body->parent;
    if (body->kind == TWIN_SYNTAX_BLOCK) {
        return inside_of(r, body);
    }
    if (body->role == TWIN_ROLE_ELSE) {
        return twin_syntax_part(head, TWIN_ROLE_BODY)->end + 1;
    }
    return head->kind == TWIN_SYNTAX_DO ? head->at + 1 : after_parentheses(r, head->at + 1);
}

static bool can_open(const walker *w, const node *body)
{
    return allows(w, body_start(w->r, body)) &&
           (body->kind == TWIN_SYNTAX_BLOCK || allows(w, body->end));
}

static twin_token_run head_of(const twin_recording *r, const node *statement)
{
    uint32_t end =
        statement->kind == TWIN_SYNTAX_DO ? statement->at : after_parentheses(r, statement->at + 1);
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
        twin_recording_insert(r, start, "{", "{");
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
        twin_recording_insert(r, body->end, "}", "}");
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

static const node *declarator_of(const node *function)
{
    return twin_syntax_find(function, TWIN_SYNTAX_DECLARATOR);
}

static void walk_function(twin_recording *r, const node *function, bool is_kernel,
                          bool uses_sub_groups)
{
    const node *body = twin_syntax_part(function, TWIN_ROLE_BODY);
    uint32_t start = inside_of(r, body);
    walker w = {r, false};
    for (const node *n = body; n < body + body->size; n++) {
        w.has_goto |= n->kind == TWIN_SYNTAX_JUMP && strcmp(n->text, "goto") == 0;
    }
    if (is_kernel) {
        twin_recording_insert(r, start, "twin_trace=twin_trace_start(twin_trace);", "");
    }
    twin_recording_mark(r, start, TWIN_POINT_ENTRY, function);
    if (is_kernel && uses_sub_groups) {
        twin_recording_assume(r, start, function, "get_max_sub_group_size()");
    }
    for (const node *n = declarator_of(function)->child; n && !is_kernel; n = n->next) {
        const node *parameter = n->kind == TWIN_SYNTAX_PARAMETER ? declarator_of(n) : NULL;
        if (parameter && parameter->is_arithmetic && twin_is_identifier(parameter->text)) {
            twin_recording_add_values(r, start, TWIN_POINT_VALUE, function, parameter);
        }
    }
    twin_token_run pending = {start, .end = start};
    walk_block(&w, body, &pending);
}

/* Passing the trace on. A macro of the function's own name adds it to each call, wherever that is
 * written, and an empty one after the name keeps it from each declaration. */

static bool declares(const node *n, const node *function)
{
    return n->kind == TWIN_SYNTAX_DECLARATOR && n->is_function &&
           strcmp(n->text, declarator_of(function)->text) == 0;
}

static bool can_take_trace(const twin_recording *r, const node *function)
{
    const node *last = r->syntax->nodes + r->syntax->node_count;
    bool can = twin_recording_has_gap(r, inside_of(r, twin_syntax_part(function, TWIN_ROLE_BODY)));
    for (const node *n = r->syntax->nodes; can && n < last; n++) {
        can = !declares(n, function) ||
              (n->definition == declarator_of(function) && is_text(r, n->at + 1, "(") &&
               twin_recording_has_gap(r, n->at + 1) &&
               twin_recording_has_gap(r, after_parentheses(r, n->at + 1) - 1));
    }
    return can;
}

static void pass_trace(twin_recording *r, const node *function)
{
    const node *own = declarator_of(function);
    bool is_void = is_text(r, own->at + 2, "void") && is_text(r, own->at + 3, ")");
    const char *names = "";
    for (const node *n = own->child; n && !is_void; n = n->next) {
        names = twin_arena_format(r->arena, "%stwin_%u,", names, n->first);
    }
    int length = (int)strlen(names);
    r->macros =
        twin_arena_format(r->arena, "%s#undef %s\n#define %s(%.*s) %s(%stwin_trace)\n", r->macros,
                          own->text, own->text, length ? length - 1 : 0, names, own->text, names);
    for (const node *n = r->syntax->nodes; n < r->syntax->nodes + r->syntax->node_count; n++) {
        if (declares(n, function)) {
            uint32_t close = after_parentheses(r, n->at + 1) - 1;
            const char *type = length ? ",void" : is_text(r, close - 1, "void") ? "" : "void";
            const char *parameter = twin_arena_format(r->arena, "%s%s", type, PARAMETER);
            twin_recording_insert(r, n->at + 1, " twin_declared", " twin_declared");
            twin_recording_insert(r, close, parameter, parameter);
        }
    }
}

typedef enum role {
    UNREACHED,
    RECORDS,
    SILENT /* it has no trace, and so neither has what it calls */
} role;

static void assign_role(twin_recording *r, role *roles, const node *function, role wanted,
                        bool is_linked)
{
    role *own = &roles[function - r->syntax->nodes];
    if (*own >= wanted) {
        return;
    }
    *own = wanted;
    for (const node *n = function; n < function + function->size; n++) {
        const node *callee =
            n->kind == TWIN_SYNTAX_CALL && n->definition ? n->definition->parent : NULL;
        if (callee && callee->kind == TWIN_SYNTAX_FUNCTION &&
            roles[callee - r->syntax->nodes] < (wanted == SILENT ? SILENT : RECORDS)) {
            bool records = wanted == RECORDS && !is_linked && can_take_trace(r, callee);
            r->hides_statements |= !records && !is_linked;
            assign_role(r, roles, callee, records ? RECORDS : SILENT, is_linked);
        }
    }
}

void twin_recording_instrument(twin_recording *r, const char *kernel, bool is_linked,
                               bool uses_sub_groups)
{
    const node *unit = r->syntax->nodes, *entry = unit->child;
    while (entry && (entry->kind != TWIN_SYNTAX_FUNCTION ||
                     strcmp(declarator_of(entry)->text, kernel) != 0)) {
        entry = entry->next;
    }
    if (!entry || !can_take_trace(r, entry)) {
        twin_arena_escape(
            r->arena, twin_fail(TWIN_ERR_UNSUPPORTED, "a macro or a header defines the kernel"));
    }
    role *roles = TWIN_NEW_ARRAY(r->arena, role, r->syntax->node_count);
    r->macros = "#define twin_declared\n";
    assign_role(r, roles, entry, RECORDS, is_linked);
    for (const node *function = unit->child; function; function = function->next) {
        if (roles[function - unit] == RECORDS) {
            pass_trace(r, function);
            walk_function(r, function, function == entry, uses_sub_groups);
        }
    }
}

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

static void focus_on(twin_recording *r, const node *expression)
{
    if (!twin_syntax_is_expression(expression) || !twin_recording_has_gap(r, expression->first) ||
        !twin_recording_has_gap(r, expression->end)) {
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
    const node *own = r->points[point].node;
    const node *initialiser = twin_syntax_find(own, TWIN_SYNTAX_INITIALISER);
    if (own->kind != TWIN_SYNTAX_FUNCTION) {
        focus_on(r, initialiser ? initialiser->child : own);
        return;
    }
    for (const node *n = r->syntax->nodes; n < r->syntax->nodes + r->syntax->node_count; n++) {
        if (n->kind == TWIN_SYNTAX_CALL && n->definition == declarator_of(own)) {
            focus_on(r, n);
        }
    }
}
