/* Records the address, the operands and the result of each atomic of OpenCL C 1.x. A macro of its
 * name leads to a function that does so, with an overload for each type and address space in use.
 */
#include "emu/replay/recording.h"

#include <string.h>

typedef twin_syntax_node node;

bool twin_is_atomic_call(const node *n)
{
    static const char *const operations[] = {"add", "sub", "xchg", "inc", "dec", "cmpxchg",
                                             "min", "max", "and",  "or",  "xor"};
    bool has_prefix = n->kind == TWIN_SYNTAX_CALL && !n->definition &&
                      (strncmp(n->text, "atomic_", strlen("atomic_")) == 0 ||
                       strncmp(n->text, "atom_", strlen("atom_")) == 0);
    for (size_t i = 0; has_prefix && i < TWIN_COUNT(operations); i++) {
        if (strcmp(strchr(n->text, '_') + 1, operations[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_name_of(const node *n, const node *call)
{
    return n->kind == TWIN_SYNTAX_CALL && strcmp(n->text, call->text) == 0;
}

/* The parameters after the pointer, each with `type` before it and a comma after it. */
static const char *operand_list(const twin_recording *r, const node *call, const char *type)
{
    const char *list = "";
    unsigned number = 0;
    for (const node *n = call->child->next; n; n = n->next) {
        list = twin_arena_format(r->arena, "%s,%s twin_%u", list, type, ++number);
    }
    return list;
}

/* A function that has no trace passes a null one. A result that nothing uses may be anything. */
static void add_overload(twin_recording *r, const node *call, bool is_used)
{
    const char *type = twin_scalars[call->layout->scalar].name;
    twin_recording_share(r, 0,
                         "__attribute__((overloadable)) %s twin_%s(volatile __%s "
                         "%s*twin_object%s,void" TWIN_TRACE_PARAMETER "){if(twin_trace){",
                         type, call->text, twin_pointee_space(call->child), type,
                         operand_list(r, call, type));
    twin_recording_add_address(r, 0, call, "", "twin_object");
    unsigned number = 0;
    for (const node *n = call->child->next; n; n = n->next) {
        number++;
        twin_recording_add_variable(
            r, 0, call, call->layout, twin_arena_format(r->arena, "twin_%u", number),
            twin_arena_format(r->arena, "argument %u of %s", number + 1, call->text));
    }
    twin_recording_share(r, 0, "}%s twin_result=%s\t(twin_object%s);if(twin_trace){", type,
                         call->text, operand_list(r, call, ""));
    if (is_used) {
        twin_recording_add_variable(r, 0, call, call->layout, "twin_result",
                                    twin_arena_format(r->arena, "%s()", call->text));
    }
    twin_recording_share(r, 0, "}return twin_result;}\n");
}

/* For the first call of some name. All its calls must have a pointer to a named address space. */
static void record_calls(twin_recording *r, const node *first)
{
    const node *last = r->syntax->nodes + r->syntax->node_count;
    bool is_used = false;
    for (const node *n = r->syntax->nodes; n < last; n++) {
        is_used |= has_name_of(n, first) && n->parent->kind != TWIN_SYNTAX_STATEMENT;
        if (has_name_of(n, first) &&
            (n < first || n->definition || !twin_pointee_space(n->child))) {
            return;
        }
    }
    bool has_overload[2][TWIN_SCALAR_COUNT] = {{false}};
    for (const node *n = first; n < last; n++) {
        bool *has = has_name_of(n, first)
                        ? &has_overload[twin_pointee_space(n->child)[0] == 'g'][n->layout->scalar]
                        : NULL;
        if (has && !*has) {
            *has = true;
            add_overload(r, n, is_used);
        }
    }
    const char *operands = operand_list(r, first, "");
    twin_recording_share(r, 0, "#undef %s\n#define %s(twin_0%s) twin_%s(twin_0%s,twin_trace)\n",
                         first->text, first->text, operands, first->text, operands);
}

void twin_record_atomics(twin_recording *r)
{
    r->placing = TWIN_PLACED_AT_CALL;
    r->is_unordered = r->has_unordered_atomics;
    for (const node *n = r->syntax->nodes; n < r->syntax->nodes + r->syntax->node_count; n++) {
        if (twin_is_atomic_call(n)) {
            record_calls(r, n);
        }
    }
}
