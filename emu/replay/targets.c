/* Finds what a run of statements assigns, and which of that can be read again afterwards with no
 * effect on the kernel. What is not recorded keeps its bound, and is judged where it is next used.
 */
#include "emu/replay/recording.h"

#include <string.h>

typedef twin_syntax_node node;

enum {
    MOST_WRITES = 512, /* of one run */
    MOST_STRUCT_BYTES = 256
};

typedef struct write {
    const node *by, *object;
} write;

static const node *ungrouped(const node *n)
{
    while (n->kind == TWIN_SYNTAX_GROUP) {
        n = n->child;
    }
    return n;
}

static bool is_token(const node *n, twin_syntax_kind kind, const char *text)
{
    return n->kind == kind && strcmp(n->text, text) == 0;
}

bool twin_can_record(const node *object)
{
    return object->is_arithmetic || (object->layout && object->layout->kind == TWIN_LAYOUT_STRUCT &&
                                     object->layout->size <= MOST_STRUCT_BYTES);
}

const char *twin_pointee_space(const node *pointer)
{
    const char *name = pointer->type_name, *star = name ? strchr(name, '*') : NULL;
    if (!name || !(star || strchr(name, '[')) || (star && strchr(star + 1, '*'))) {
        return NULL;
    }
    name += strncmp(name, "const ", strlen("const ")) == 0 ? strlen("const ") : 0;
    name += strncmp(name, "volatile ", strlen("volatile ")) == 0 ? strlen("volatile ") : 0;
    if (star ? strncmp(name, "global ", strlen("global ")) == 0
             : pointer->space == TWIN_SPACE_GLOBAL) {
        return "global";
    }
    return (star ? strncmp(name, "local ", strlen("local ")) == 0
                 : pointer->space == TWIN_SPACE_LOCAL)
               ? "local"
               : NULL;
}

/* The object that a node assigns, or whose address it takes; else NULL. */
static const node *object_of(const node *n)
{
    bool steps = (n->kind == TWIN_SYNTAX_UNARY || n->kind == TWIN_SYNTAX_POSTFIX) &&
                 (strcmp(n->text, "++") == 0 || strcmp(n->text, "--") == 0);
    if (n->kind == TWIN_SYNTAX_ASSIGN || steps || is_token(n, TWIN_SYNTAX_UNARY, "&")) {
        return ungrouped(n->child);
    }
    return n->kind == TWIN_SYNTAX_DECLARATOR && twin_syntax_find(n, TWIN_SYNTAX_INITIALISER) ? n
                                                                                             : NULL;
}

/* Whether an object is a private variable, or a member or component of one. */
static bool is_variable(const node *object)
{
    while (object->kind == TWIN_SYNTAX_MEMBER &&
           object->child->layout->kind != TWIN_LAYOUT_POINTER &&
           object->child->layout->kind != TWIN_LAYOUT_ARRAY) {
        object = ungrouped(object->child);
    }
    return (object->kind == TWIN_SYNTAX_NAME || object->kind == TWIN_SYNTAX_DECLARATOR) &&
           object->space == TWIN_SPACE_PRIVATE;
}

/* The variable that an object is part of, or the pointer that leads to it: its first name. */
static const node *root_of(const node *object)
{
    for (const node *n = object; n < object + object->size; n++) {
        if (n->kind == TWIN_SYNTAX_NAME || n == object->definition) {
            return n;
        }
    }
    return object;
}

/* Whether a write may change where an object is. */
static bool moves(write w, const node *object)
{
    const node *changed = root_of(w.object)->definition;
    bool is_pointer = w.object->layout && w.object->layout->kind == TWIN_LAYOUT_POINTER;
    for (const node *n = object; n < object + object->size; n++) {
        if (n->kind == TWIN_SYNTAX_NAME && n->definition == changed &&
            (is_pointer || n != root_of(object))) {
            return true;
        }
    }
    return false;
}

static bool is_conditional(const node *n, twin_token_run run)
{
    for (n = n->parent; n && n->first >= run.first && n->end <= run.end; n = n->parent) {
        if ((n->kind >= TWIN_SYNTAX_IF && n->kind <= TWIN_SYNTAX_SWITCH) ||
            n->kind == TWIN_SYNTAX_CHOICE || is_token(n, TWIN_SYNTAX_BINARY, "&&") ||
            is_token(n, TWIN_SYNTAX_BINARY, "||")) {
            return true;
        }
    }
    return false;
}

bool twin_names_are_visible(const node *expression, uint32_t token)
{
    bool is_declarator = expression->kind == TWIN_SYNTAX_DECLARATOR;
    for (const node *n = expression; n < expression + (is_declarator ? 1 : expression->size); n++) {
        const node *definition = is_declarator ? n : n->definition;
        if (!definition || n->kind == TWIN_SYNTAX_MEMBER || n->kind == TWIN_SYNTAX_CALL) {
            continue;
        }
        const node *scope = definition;
        while (scope->kind != TWIN_SYNTAX_BLOCK && scope->kind != TWIN_SYNTAX_FOR &&
               scope->kind != TWIN_SYNTAX_FUNCTION && scope->parent) {
            scope = scope->parent;
        }
        if (definition->end > token || token >= scope->end) {
            return false;
        }
    }
    return true;
}

/* The writes of a run, and what else bears on reading their objects again. */
typedef struct summary {
    write writes[MOST_WRITES];
    size_t count;
    uint32_t calls_end; /* of the last call that acts, such as a barrier */
    bool variables_only;
} summary;

static const node *first_node_in(const twin_recording *r, twin_token_run run)
{
    const node *n = r->syntax->tokens[run.first].owner;
    while (n->parent && n->parent->first == run.first && n->parent->end <= run.end) {
        n = n->parent;
    }
    while (n < r->syntax->nodes + r->syntax->node_count && n->first < run.first) {
        n++;
    }
    return n;
}

static void summarise(const twin_recording *r, twin_token_run run, summary *out)
{
    const node *last = r->syntax->nodes + r->syntax->node_count;
    out->variables_only = run.variables_only;
    for (const node *n = first_node_in(r, run); n < last && n->first < run.end; n++) {
        const node *object = object_of(n);
        out->variables_only |= n->kind == TWIN_SYNTAX_LABEL || out->count == MOST_WRITES;
        out->calls_end = n->kind == TWIN_SYNTAX_CALL && n->acts ? n->end : out->calls_end;
        if (n->kind == TWIN_SYNTAX_MEASURE) {
            n += n->size - 1;
        } else if (object && out->count < MOST_WRITES) {
            out->writes[out->count++] = (write){n, object};
        }
    }
}

/* Whether evaluating an lvalue again gives the same object, which no other work-item may have
 * touched since. */
static bool is_stable(const summary *s, twin_token_run run, write own)
{
    const node *statement = own.by;
    while (twin_syntax_is_expression(statement)) {
        statement = statement->parent;
    }
    bool stable = !s->variables_only && !own.object->has_effects && s->calls_end <= own.by->end &&
                  !is_conditional(own.by, run);
    for (size_t i = 0; stable && i < s->count; i++) {
        stable = s->writes[i].by->first < statement->first || !moves(s->writes[i], own.object);
    }
    return stable;
}

/* A built-in sets what it is given the address of. A struct that is only copied has the bounds of
 * the original, and may have members that are not set. */
static bool is_worth_recording(write w)
{
    const node *parent = w.by->parent;
    if (is_token(w.by, TWIN_SYNTAX_UNARY, "&")) {
        return parent->kind == TWIN_SYNTAX_CALL && !parent->definition && w.object->is_arithmetic &&
               is_variable(w.object);
    }
    bool computes = w.object->is_arithmetic;
    for (const node *n = w.by + 1; n < w.by + w.by->size; n++) {
        computes |= n->kind == TWIN_SYNTAX_CALL || n->kind == TWIN_SYNTAX_BRACES;
    }
    return computes && (w.object->kind != TWIN_SYNTAX_DECLARATOR || is_variable(w.object));
}

static bool is_same_object(const twin_recording *r, const node *a, const node *b)
{
    uint32_t a_first = a->kind == TWIN_SYNTAX_DECLARATOR ? a->at : a->first;
    uint32_t length = a->kind == TWIN_SYNTAX_DECLARATOR ? 1 : a->end - a->first;
    bool is_same = b->end - b->first == length && root_of(a)->definition == root_of(b)->definition;
    for (uint32_t i = 0; is_same && i < length; i++) {
        is_same =
            strcmp(r->syntax->tokens[a_first + i].text, r->syntax->tokens[b->first + i].text) == 0;
    }
    return is_same;
}

void twin_record_assignments(twin_recording *r, twin_token_run run, uint32_t at)
{
    summary s = {.count = 0};
    if (run.first < run.end) {
        summarise(r, run, &s);
    }
    for (size_t i = 0; i < s.count; i++) {
        write w = s.writes[i];
        bool is_last = true;
        for (size_t later = i + 1; later < s.count && is_last; later++) {
            is_last = !is_worth_recording(s.writes[later]) ||
                      !is_same_object(r, w.object, s.writes[later].object);
        }
        if (is_last && is_worth_recording(w) && twin_names_are_visible(w.object, at) &&
            (is_variable(w.object) || is_stable(&s, run, w))) {
            twin_recording_add_values(r, at, TWIN_POINT_VALUE, w.by, w.object);
        }
    }
}
