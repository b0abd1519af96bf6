/* Puts a function's body in the place of its calls, and drops the parameters that it does not use.
 */
#include "diffcheck/reduce/pass.h"

#include <string.h>

/* One call while it is being inlined. */
typedef struct inliner {
    twin_rewriter *rw;
    const twin_syntax_node *call, *function, *caller;
    bool is_shared;
    const char **names;              /* for each of the function's nodes: a variable's new name */
    const twin_syntax_node **values; /* likewise: the argument that stands for a parameter */
    const char *before;              /* the statements that go before the call's own */
} inliner;

static const twin_syntax_node *declarator_of(const twin_syntax_node *node)
{
    return twin_syntax_find(node, TWIN_SYNTAX_DECLARATOR);
}

static const twin_syntax_node *parameter_at(const twin_syntax_node *declarator, size_t index)
{
    const twin_syntax_node *parameter = twin_syntax_find(declarator, TWIN_SYNTAX_PARAMETER);
    for (; parameter && index > 0; index--) {
        parameter = parameter->next;
    }
    return parameter && parameter->kind == TWIN_SYNTAX_PARAMETER ? parameter : NULL;
}

static const char *name_for(inliner *in, const twin_syntax_node *declarator)
{
    const char **name = &in->names[declarator - in->function];
    if (!*name) {
        const bool is_taken = in->is_shared || twin_rewriter_has_word_outside(
                                                   in->rw, in->caller, NULL, declarator->text);
        *name = is_taken ? twin_rewriter_fresh_name(in->rw, declarator->text) : declarator->text;
    }
    return *name;
}

/* A part of the function as the caller needs it. A `return` there leaves the caller. */
static const char *respell(inliner *in, const twin_syntax_node *root)
{
    twin_rewriter *rw = in->rw;
    twin_syntax_edit *edits = NULL;
    size_t count = 0;
    for (const twin_syntax_node *node = root; node < root + root->size; node++) {
        const twin_syntax_node *definition = node->definition;
        twin_syntax_edit edit = {node->at, node->at + 1, NULL};
        if (node->kind == TWIN_SYNTAX_RETURN &&
            declarator_of(in->caller)->layout->kind == TWIN_LAYOUT_VOID) {
            edit = (twin_syntax_edit){node->first, node->end, "return;"};
        } else if (definition && twin_node_holds(in->function, definition) &&
                   !definition->is_function) {
            const twin_syntax_node *value = in->values[definition - in->function];
            edit.text = value ? twin_rewriter_converted(rw, value, definition, node)
                              : name_for(in, definition);
        }
        if (edit.text) {
            TWIN_PUSH(rw->arena, edits, count, edit);
        }
    }
    return twin_rewriter_span(rw, root->first, root->end, edits, count);
}

static void add_before(inliner *in, const char *text)
{
    in->before = twin_arena_format(in->rw->arena, "%s%s\n", in->before, text);
}

static void pass_arguments(inliner *in, bool is_formula)
{
    twin_rewriter *rw = in->rw;
    const twin_syntax_node *argument = in->call->child;
    for (size_t i = 0; argument; argument = argument->next, i++) {
        const twin_syntax_node *parameter = parameter_at(declarator_of(in->function), i);
        const twin_syntax_node *declarator = parameter ? declarator_of(parameter) : NULL;
        if (!declarator) {
            continue;
        }
        const twin_name_uses *uses = twin_rewriter_uses(rw, declarator);
        if (!uses->is_changed &&
            (twin_node_is_simple(argument) || (is_formula && uses->count < 2))) {
            in->values[declarator - in->function] = argument;
        } else {
            add_before(in, twin_arena_format(rw->arena, "%s %s = %s;", declarator->type_name,
                                             name_for(in, declarator),
                                             twin_rewriter_text(rw, argument)));
        }
    }
}

static void insert_before(twin_rewriter *rw, const twin_syntax_node *call, const char *text)
{
    const twin_syntax_node *host = twin_node_statement(call);
    host = host->role == TWIN_ROLE_START ? host->parent : host;
    const bool needs_block =
        host->parent->kind != TWIN_SYNTAX_BLOCK || twin_rewriter_is(rw, host->first - 1, ":");
    const bool can_be_wrapped = host->kind != TWIN_SYNTAX_DECLARATION;
    if (needs_block && can_be_wrapped) {
        text = twin_arena_format(rw->arena, "{\n%s", text);
        twin_rewriter_edit(rw, host->end, host->end, "}");
    }
    twin_rewriter_edit(rw, host->first, host->first, text);
}

static void inline_call(twin_rewriter *rw, const twin_syntax_node *call, bool is_shared)
{
    const twin_syntax_node *function = call->definition->parent;
    const twin_syntax_node *body = twin_syntax_part(function, TWIN_ROLE_BODY);
    inliner in = {rw,
                  call,
                  function,
                  twin_syntax_enclosing(call, TWIN_SYNTAX_FUNCTION),
                  is_shared,
                  TWIN_NEW_ARRAY(rw->arena, const char *, function->size),
                  TWIN_NEW_ARRAY(rw->arena, const twin_syntax_node *, function->size),
                  ""};
    const char *result = call->layout->kind == TWIN_LAYOUT_VOID ? "" : "0";
    pass_arguments(&in, body->child && body->child->kind == TWIN_SYNTAX_RETURN);
    for (const twin_syntax_node *node = body->child; node; node = node->next) {
        if (node->kind != TWIN_SYNTAX_RETURN) {
            add_before(&in, respell(&in, node));
        } else if (node->child) {
            const char *value = respell(&in, node->child);
            const bool is_converted =
                call->is_arithmetic && strcmp(node->child->type_name, call->type_name) != 0;
            result = is_converted ? twin_arena_format(rw->arena, "(%s)(%s)", call->type_name, value)
                                  : twin_arena_format(rw->arena, "(%s)", value);
        }
    }
    if (*in.before) {
        insert_before(rw, call, in.before);
    }
    twin_rewriter_edit(rw, call->first, call->end, result);
}

static void offer_inlining(twin_rewriter *rw, const twin_syntax_node *function, bool is_shared)
{
    const twin_syntax_node *declarator =
        function->kind == TWIN_SYNTAX_FUNCTION ? declarator_of(function) : NULL;
    const twin_name_uses *calls = declarator ? twin_rewriter_uses(rw, declarator) : NULL;
    if (!calls || calls->count == 0 || (calls->count > 1) != is_shared) {
        return;
    }
    for (size_t i = 0; i < calls->count; i++) {
        if (!twin_syntax_enclosing(calls->nodes[i], TWIN_SYNTAX_FUNCTION)) {
            return;
        }
    }
    twin_rewriter_add(rw, (twin_cut){.node = declarator});
    twin_rewriter_edit(rw, function->first, function->end, "");
    for (size_t i = 0; i < calls->count; i++) {
        inline_call(rw, calls->nodes[i], is_shared);
    }
}

void twin_cut_calls(twin_rewriter *rw, const twin_syntax_node *node)
{
    offer_inlining(rw, node, false);
}

void twin_cut_shared_calls(twin_rewriter *rw, const twin_syntax_node *node)
{
    offer_inlining(rw, node, true);
}

static void drop_parameter(twin_rewriter *rw, const twin_syntax_node *function, size_t index)
{
    const twin_syntax_node *nodes = rw->syntax->nodes;
    for (const twin_syntax_node *node = nodes; node < nodes + rw->syntax->node_count; node++) {
        if (node->definition == function) {
            const twin_syntax_node *item =
                node->is_function ? parameter_at(node, index) : twin_syntax_child(node, index);
            if (item) {
                twin_rewriter_drop_item(rw, item);
            }
        }
    }
}

void twin_cut_parameters(twin_rewriter *rw, const twin_syntax_node *node)
{
    if (!node->is_function || node->parent->kind != TWIN_SYNTAX_FUNCTION) {
        return;
    }
    const twin_syntax_node *parameter = NULL;
    for (size_t i = 0; (parameter = parameter_at(node, i)); i++) {
        const twin_syntax_node *declarator = declarator_of(parameter);
        if (!declarator || twin_rewriter_uses(rw, declarator)->count == 0) {
            twin_rewriter_add(rw, (twin_cut){.node = declarator ? declarator : parameter});
            drop_parameter(rw, node, i);
        }
    }
}
