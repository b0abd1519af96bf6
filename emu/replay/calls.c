/* Chooses the functions that record, and passes the trace on to them.
 *
 * A macro of a function's own name adds the trace to each call, wherever that is written, and hands
 * the result to a function that records it. An empty macro after the name keeps that one from each
 * declaration. */
#include "emu/replay/recording.h"

#include <string.h>

typedef twin_syntax_node node;

typedef enum role {
    UNREACHED,
    RECORDS,
    UNORDERED, /* it records, and C leaves the order of some call of it and another open */
    SILENT     /* it has no trace, and so neither has what it calls */
} role;

static bool declares(const node *n, const node *function)
{
    return n->kind == TWIN_SYNTAX_DECLARATOR && n->is_function &&
           strcmp(n->text, twin_declarator_of(function)->text) == 0;
}

static uint32_t closing_parenthesis(const twin_recording *r, const node *declarator)
{
    return twin_recording_after_parentheses(r, declarator->at + 1) - 1;
}

static bool can_take_trace(const twin_recording *r, const node *function)
{
    const node *last = r->syntax->nodes + r->syntax->node_count;
    bool can = twin_recording_has_gap(
        r, twin_recording_inside(r, twin_syntax_part(function, TWIN_ROLE_BODY)));
    for (const node *n = r->syntax->nodes; can && n < last; n++) {
        can = !declares(n, function) ||
              (n->definition == twin_declarator_of(function) &&
               twin_recording_is(r, n->at + 1, "(") && twin_recording_has_gap(r, n->at + 1) &&
               twin_recording_has_gap(r, closing_parenthesis(r, n)));
    }
    return can;
}

/* Defines the function that records a result, after the first declaration. False if there is none.
 */
static bool record_result(twin_recording *r, const node *function)
{
    const node *first = r->syntax->nodes, *own = twin_declarator_of(function);
    while (!declares(first, function)) {
        first++;
    }
    uint32_t after = first->parent->end;
    if (!twin_can_record(own) || first->parent->parent != r->syntax->nodes ||
        !twin_recording_has_gap(r, after)) {
        return false;
    }
    twin_recording_share(r, after,
                         " %s twin_result_of_%s(%s twin_result,void" TWIN_TRACE_PARAMETER "){",
                         own->type_name, own->text, own->type_name);
    r->placing = TWIN_PLACED_AT_RETURN;
    twin_recording_add_variable(r, after, function, own->layout, "twin_result",
                                twin_arena_format(r->arena, "%s()", own->text));
    twin_recording_share(r, after, "return twin_result;}");
    return true;
}

/* Gives the macro. */
static const char *pass_trace(twin_recording *r, const node *function)
{
    const node *own = twin_declarator_of(function);
    bool is_void =
        twin_recording_is(r, own->at + 2, "void") && twin_recording_is(r, own->at + 3, ")");
    const char *names = "";
    for (const node *n = own->child; n && !is_void; n = n->next) {
        names = twin_arena_format(r->arena, "%stwin_%u,", names, n->first);
    }
    int length = (int)strlen(names);
    for (const node *n = r->syntax->nodes; n < r->syntax->nodes + r->syntax->node_count; n++) {
        if (declares(n, function)) {
            uint32_t close = closing_parenthesis(r, n);
            twin_recording_share(r, n->at + 1, " twin_declared");
            twin_recording_share(r, close, "%s" TWIN_TRACE_PARAMETER,
                                 length                                    ? ",void"
                                 : twin_recording_is(r, close - 1, "void") ? ""
                                                                           : "void");
        }
    }
    const char *call = twin_arena_format(r->arena, "%s(%stwin_trace)", own->text, names);
    if (record_result(r, function)) {
        call = twin_arena_format(r->arena, "twin_result_of_%s(%s,twin_trace)", own->text, call);
    }
    return twin_arena_format(r->arena, "#undef %s\n#define %s(%.*s) %s\n", own->text, own->text,
                             length ? length - 1 : 0, names, call);
}

static const node *callee_of(const node *n)
{
    const node *callee =
        n->kind == TWIN_SYNTAX_CALL && n->definition ? n->definition->parent : NULL;
    return callee && callee->kind == TWIN_SYNTAX_FUNCTION ? callee : NULL;
}

static bool is_sequenced(const node *n)
{
    return n->kind == TWIN_SYNTAX_COMMA || n->kind == TWIN_SYNTAX_CHOICE ||
           (n->kind == TWIN_SYNTAX_BINARY &&
            (strcmp(n->text, "&&") == 0 || strcmp(n->text, "||") == 0));
}

/* Whether a device may make a call either before or after another that has records (C99 6.5p3). */
static bool is_unordered(const node *call)
{
    for (const node *own = call, *whole = call->parent;
         twin_syntax_is_expression(whole) || whole->kind == TWIN_SYNTAX_BRACES ||
         whole->kind == TWIN_SYNTAX_DESIGNATED;
         own = whole, whole = whole->parent) {
        for (const node *n = whole + 1; !is_sequenced(whole) && n < whole + whole->size; n++) {
            if ((n < own || n >= own + own->size) && (callee_of(n) || twin_is_atomic_call(n))) {
                return true;
            }
        }
    }
    return false;
}

/* Sparse records leave out what may come in another order, and can therefore always convict. */
static void assign_role(twin_recording *r, role *roles, const node *function, role wanted)
{
    roles[function - r->syntax->nodes] = wanted;
    for (const node *n = function; n < function + function->size; n++) {
        const node *callee = callee_of(n);
        bool has_rival = (callee || twin_is_atomic_call(n)) && is_unordered(n);
        role needed = has_rival && wanted == RECORDS ? UNORDERED : wanted;
        r->has_unordered_atomics |= needed == UNORDERED && twin_is_atomic_call(n);
        if (!callee || roles[callee - r->syntax->nodes] >= needed) {
            continue;
        }
        bool can = needed != SILENT && !r->is_linked && can_take_trace(r, callee);
        r->hides_statements |= !can && !r->is_linked;
        assign_role(r, roles, callee,
                    can && !(needed == UNORDERED && twin_recording_is_sparse(r)) ? needed : SILENT);
    }
}

void twin_recording_instrument(twin_recording *r, const char *kernel)
{
    const node *unit = r->syntax->nodes, *entry = unit->child;
    while (entry && (entry->kind != TWIN_SYNTAX_FUNCTION ||
                     strcmp(twin_declarator_of(entry)->text, kernel) != 0)) {
        entry = entry->next;
    }
    if (!entry || !can_take_trace(r, entry)) {
        twin_arena_escape(
            r->arena, twin_fail(TWIN_ERR_UNSUPPORTED, "a macro or a header defines the kernel"));
    }
    role *roles = TWIN_NEW_ARRAY(r->arena, role, r->syntax->node_count);
    assign_role(r, roles, entry, RECORDS);
    if (r->facts->uses_atomics && !twin_recording_is_sparse(r)) {
        twin_record_atomics(r);
    }
    twin_recording_share(r, 0, "#define twin_declared\n");
    for (const node *function = unit->child; function; function = function->next) {
        if (roles[function - unit] == RECORDS || roles[function - unit] == UNORDERED) {
            r->is_unordered = roles[function - unit] == UNORDERED;
            r->placing = TWIN_PLACED_AT_NODE;
            twin_recording_walk(r, function, function == entry);
            twin_recording_share(r, 0, "%s", pass_trace(r, function));
        }
    }
    twin_recording_share(r, 0, "#line 1\n");
}
